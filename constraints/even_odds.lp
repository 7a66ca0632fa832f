% Asks that every side (a team or a lone player) wins about equally often in simulated matches
% between bots. A side's share of the wins may differ from an equal share by `within`. With more
% than `sides` sides, the line is skipped unless they are all symmetric.
%
% There are 2,400 matches. For any one kind of bot, a share may be three times as far off.
% Sides that are all twins need no matches.
%
%! requirement even_odds(within: share = 3.5%, sides: whole = 16, _players: cells = spawn,
%!     _prizes: cells = powerup)
%! uses odds(_players, _prizes)
%! heuristic odds(_prizes, within, sides)
%! judges _players
%! says favoured "wins too many simulated matches"
%! says handicapped "wins too few simulated matches"
%! skips unplayed "there are more sides than `sides`, or no match is played to an end"

% Test
violated(I,favoured,S) :- edge(I,S,E), within(I,W), E > W.
violated(I,handicapped,S) :- edge(I,S,E), within(I,W), E < -W.
violated(I,favoured,S) :- edge_by_kind(I,S,E), within(I,W), E > 3*W.
violated(I,handicapped,S) :- edge_by_kind(I,S,E), within(I,W), E < -3*W.

unjudged(I,unplayed) :- even_odds(I), not edge(I,_,_).
