% Asks that no player can get trapped or fall for ever. Each of `places` needs a way on to one of
% `goals`, or back to the spawns in `from`. Pass `only_reached = true` to ignore places that no
% player can get to.
%
% Back means to some spawn, and to each spawn from which a player gets there. Unless
% `only_reached`, every place that open cells join to a player counts, as one may be knocked there.
%
%! requirement no_dead_ends(
%!     places: cells = everywhere,
%!     from: cells = spawn,
%!     goals: cells = goal,
%!     only_reached: flag = false)
%! early
%! uses ledges, situations, shafts, starts(from), touches(goals), covers(places), lasting(places)
%! uses snares(from, places), dead_ends(from, places, goals), endless_falls(from)
%! heuristic way_out(from, goals, places, only_reached)
%! judges from
%! says trapped "a place with no way out"
%! says endless_fall "an endless fall"
%! says unproved "a player may get trapped here: the search couldn't rule out a way in"
%! says snared "a player can be caught here, alive and with no way out"
%! says from "has nowhere safe to stand"
%! says places "holds no place to stand that is joined to a start"
%! says no_place "there is no place to get out of"

% Define
onward(I,N) :- goals(I,C), touch(I,N,C).
onward(I,N) :- onward(I,M), link(N,M).
back(I,S,N) :- start(I,S,First), stands(First,L), stands(N,L), ledge(N).
back(I,S,N) :- back(I,S,M), link(N,M).
there(I,S,N) :- start(I,S,N).
there(I,S,M) :- there(I,S,N), link(N,M).

exposed(I,N) :- there(I,_,N).
exposed(I,M) :- exposed(I,N), drift(N,M), not only_reached(I,true).
counted(I,N) :- exposed(I,N), stands(N,L), covered(I,L).
judged(I,N) :- counted(I,N), not onward(I,N).

stops(S) :- shaft(S,C), not falls(C).

% Test
violated(I,trapped,ledge(N)) :- judged(I,N), not back(I,_,N).
violated(I,trapped,ledge(N)) :- judged(I,N), there(I,S,N), not back(I,S,N).
violated(I,trapped,ledge(N)) :- stray(I,N,possible).
violated(I,unproved,ledge(N)) :- stray(I,N,unswept).
violated(I,snared,C) :- snare(I,C).
violated(I,endless_fall,S) :- exposed(I,shaft(S)), not stops(S).
violated(I,endless_fall,S) :- endless(I,S).

unjudged(I,from) :- no_dead_ends(I), not start(I,_,_).
unjudged(I,places) :- no_dead_ends(I), not counted(I,_).
unjudged(I,no_place) :- start(I,_,_), not counted(I,_), not shaft(_,_).
