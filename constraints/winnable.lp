% Asks that a player can always still reach one of `goals`, wherever they go and whatever they
% pick up, spend or switch. Pass `places = nowhere` to ask only for a way from each spawn.
%
% Unless `only_reached`, that includes places that no inputs reach, as a player may be knocked
% there.
%
%! requirement winnable(
%!     places: cells = if negated then nowhere else everywhere,
%!     from: cells = spawn,
%!     goals: cells = goal,
%!     only_reached: flag = false)
%! uses ledges, situations, starts(from), touches(goals), covers(places), lasting(places)
%! uses snares(from, places), soft_locks(from, places, goals)
%! heuristic way_to_goal(from, goals, places, only_reached)
%! judges from, goals
%! says no_way "has no way to a goal"
%! says stuck "a place from which no goal can be reached"
%! says unproved "a player may get stuck here: the search couldn't rule out a way in"
%! says snared "a player can be caught here, alive and with no way out"
%! says places "holds no place to stand that is joined to a start"

% Define
onward(I,N) :- goals(I,C), touch(I,N,C).
onward(I,N) :- onward(I,M), link(N,M).
wins(I,S) :- start(I,S,N), onward(I,N).

there(I,N) :- start(I,S,N), wins(I,S).
there(I,M) :- there(I,N), link(N,M).
exposed(I,N) :- there(I,N).
exposed(I,M) :- exposed(I,N), drift(N,M), not only_reached(I,true).
judged(I,N) :- exposed(I,N), stands(N,L), covered(I,L).

% Test
violated(I,no_way,way(S,goals)) :- from(I,S), goals(I,_), not wins(I,S).
violated(I,stuck,ledge(N)) :- judged(I,N), not onward(I,N).
violated(I,stuck,ledge(N)) :- stray(I,N,possible).
violated(I,unproved,ledge(N)) :- stray(I,N,unswept).
violated(I,snared,C) :- snare(I,C).

unjudged(I,from) :- winnable(I), not from(I,_).
unjudged(I,places) :- winnable(I), goals(I,_), not judged(I,_).
