% The best prize is the hardest to get: every player takes longer to reach it, by a
% margin, than the quickest player takes to reach any of the rest.
%
%! requirement risk_reward(
%!     best: cells,
%!     rest: cells = powerup not in best,
%!     by: thousandths = 10%,
%!     from: cells = spawn)
%! uses times(from, best), times(from, rest)
%! judges best, rest, from
%! says too_easy "is no harder to get than a lesser prize"

% Define
effort(I,C,T) :- time(I,_,C,_), T = #min { U : time(I,S,C,U), from(I,S) }, T < #sup.
bar(I,T+T*B/1000) :- rest(I,C), effort(I,C,T), by(I,B).

% Test
violated(I,too_easy,C) :- best(I,C), effort(I,C,T), bar(I,U), T <= U.
