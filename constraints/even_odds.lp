% In 2,400 simulated matches between simple bots, each side's share of the wins is close to
% an equal one. If one is 9 points off after 300, that is taken as the result. With more than
% `sides` sides, no matches are played.
%
%! requirement even_odds(within: share = 3.5%, sides: whole = 16, _players: cells = spawn,
%!     _prizes: cells = powerup)
%! uses odds(_players, _prizes)
%! judges _players
%! says favoured "wins too many simulated matches"
%! says handicapped "wins too few simulated matches"
%! skips unplayed "no matches are played by this number of sides"

% Test
violated(I,favoured,S) :- edge(I,S,E), within(I,W), E > W.
violated(I,handicapped,S) :- edge(I,S,E), within(I,W), E < -W.

unjudged(I,unplayed) :- even_odds(I), not edge(I,_,_).
