% In 2,400 simulated matches between several kinds of bot, each side's share of the wins is close
% to an equal one. For any one kind, it may be three times as far off. Sides that are all twins
% need no matches. Otherwise, nothing is judged if there are more than `sides` sides.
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
