% The best prize is the hardest to get: it takes longer to reach, by a margin, than any
% of the rest. Each is timed from its nearest spawn.
%
%! requirement risk_reward(
%!     best: cells,
%!     rest: cells = powerup not in best,
%!     by: share = 10%,
%!     from: cells = spawn)
%! uses times(from, best), times(from, rest)
%! judges best, rest, from
%! says out_of_reach "can't be got at all"
%! says too_easy "is no harder to get than a lesser prize"
%! says rest "has nothing that can be got"

% Define
effort(I,C,T) :- time(I,_,C,_), T = #min { U : time(I,S,C,U), from(I,S) }, T < #sup.
bar(I,T+T*B/1000) :- rest(I,C), effort(I,C,T), by(I,B).

% Test
violated(I,out_of_reach,C) :- best(I,C), from(I,_), not effort(I,C,_).
violated(I,too_easy,C) :- best(I,C), effort(I,C,T), bar(I,U), T <= U.

unjudged(I,rest) :- risk_reward(I), not bar(I,_).
