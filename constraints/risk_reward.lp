% Asks that the best prize is the hardest to get. Each of `best` must take longer to reach from
% its nearest spawn than any of `rest`, by more than the margin `by`. With `harder = true`, it
% must need tighter timing too.
%
% That holds under careful play, and under the quickest play. Timing is the input window of
% the easiest route, compared by the same margin.
%
%! requirement risk_reward(
%!     best: cells,
%!     rest: cells = powerup not in best,
%!     by: share = 10%,
%!     from: cells = spawn,
%!     harder: flag = false)
%! uses times(from, best), times(from, rest), windows(from, best), windows(from, rest)
%! uses prize_order(from, best, rest)
%! judges best, rest, from
%! says out_of_reach "can't be got at all"
%! says too_easy "is no harder to get than a lesser prize"
%! says unproved "may be no harder to get than a lesser prize: the search couldn't rule it out"
%! says no_tighter "needs no tighter timing than a lesser prize"
%! says rest "has nothing that can be got"

% Define
effort(I,C,T) :- time(I,_,C,_), T = #min { U : time(I,S,C,U), from(I,S) }, T < #sup.
bar(I,T+T*B/1000) :- rest(I,C), effort(I,C,T), by(I,B).
ease(I,C,W) :- window(I,_,C,_,_), W = #max { V : window(I,S,C,V,_), from(I,S) }, W > #inf.
quick_bar(I,T+T*B/1000) :- rest(I,C), rest_time(I,C,T), T != unknown, by(I,B).

easy(I,C) :- best(I,C), effort(I,C,T), bar(I,U), T <= U.
easy(I,C) :- best(I,C), best_time(I,C,_,T), quick_bar(I,U), T <= U.
doubt(I,C) :- best(I,C), best_time(I,C,T,_), quick_bar(I,U), T <= U.
doubt(I,C) :- best(I,C), best_time(I,C,_,_), rest_time(I,_,unknown).
doubt(I,C) :- forgiving(I,C).

% Test
violated(I,out_of_reach,C) :- best(I,C), from(I,_), not effort(I,C,_).
violated(I,too_easy,C) :- easy(I,C).
violated(I,unproved,C) :- doubt(I,C), not easy(I,C).
violated(I,no_tighter,C) :-
    best(I,C), ease(I,C,W), rest(I,D), ease(I,D,V), by(I,B), W*(1000+B) >= V*1000.

unjudged(I,rest) :- risk_reward(I), not bar(I,_).
