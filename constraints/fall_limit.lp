% Asks that the level can be played without falling more than `tiles`, measured from the top of
% the flight. With `places = nowhere`, it only has to be won that way.
%
% Short falls must be enough to get to a goal, and to every place and item in `places` that can
% be reached at all. From each such place, they must be enough to go on to a goal or, if there is
% none, back to the start.
%
%! requirement fall_limit(
%!     tiles: thousandths,
%!     places: cells = everywhere,
%!     from: cells = spawn,
%!     goals: cells = goal,
%!     _items: cells = entities in places)
%! early
%! uses ledges, situations, starts(from), covers(places), touches(goals), touches(_items)
%! uses short_falls(goals), short_falls(_items), lasting(places), tight_items(from, _items)
%! judges from
%! says too_far "the only known way on from here is too long a fall"
%! says out_of_reach "has no known way to it without too long a fall"
%! says stranded "a place whose only known way out is too long a fall"
%! says no_way "has no known way to a goal"
%! says from "has nowhere safe to stand"
%! skips idle "there is no goal, and `places` holds no place that is reached"

% Define: where the player from S gets by `any` moves, and by `short` falls alone.
step(I,any,N,M) :- fall_limit(I), link(N,M).
step(I,short,N,M) :- short(I,N,M,_).
reach(I,any,N,C) :- touch(I,N,C).
reach(I,short,N,C) :- short(I,N,_,C), C != none.

there(I,S,(any;short),N) :- start(I,S,N).
there(I,S,By,M) :- there(I,S,By,N), step(I,By,N,M).
visits(I,S,By,L) :- there(I,S,By,N), ledge(N), stands(N,L), covered(I,L).
gets(I,S,By,C) :- there(I,S,By,N), reach(I,By,N,C).
wins(I,S,By) :- gets(I,S,By,C), goals(I,C).

% What only a long fall leads to, and the situations from which there is a way to it.
missed(I,S,C) :- _items(I,C), gets(I,S,any,C), not gets(I,S,short,C).
missed(I,S,C) :- goals(I,C), gets(I,S,any,C), not wins(I,S,short).
leads(I,S,N) :- missed(I,S,C), touch(I,N,C).
leads(I,S,N) :- visits(I,S,any,L), not visits(I,S,short,L), stands(N,L), ledge(N).
leads(I,S,N) :- leads(I,S,M), link(N,M).

% The situations from which a player can finish.
ends(I,S,By,N) :- start(I,S,_), goals(I,C), reach(I,By,N,C).
ends(I,S,(any;short),N) :- start(I,S,First), stands(First,L), stands(N,L), ledge(N), not goals(I,_).
ends(I,S,By,N) :- ends(I,S,By,M), step(I,By,N,M).

% Test
violated(I,no_way,way(S,goals)) :- from(I,S), goals(I,_), not wins(I,S,any).
violated(I,out_of_reach,C) :- missed(I,_,C).
violated(I,out_of_reach,C) :- tight_way(I,C).
violated(I,too_far,ledge(N)) :-
    there(I,S,short,N), link(N,M), leads(I,S,M), not there(I,S,short,M).
violated(I,stranded,ledge(N)) :-
    there(I,S,short,N), stands(N,L), covered(I,L), ends(I,S,any,N), not ends(I,S,short,N),
    wins(I,S,short) : goals(I,_).

unjudged(I,from) :- fall_limit(I), not start(I,_,_).
unjudged(I,idle) :- fall_limit(I), not goals(I,_), not visits(I,_,any,_), not gets(I,_,any,_).
