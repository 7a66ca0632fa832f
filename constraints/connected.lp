% Asks that a player can walk from `from` to each of `places` and `items`, and back. Use it where
% a level is too large for `reachable`. With `jumps = false`, the walk may use no jump or ladder.
% With `villager = true`, it is a villager's, who uses no ladder or gate.
%
% If `from` has many cells, walks start at the first of them that is a place to stand.
%
%! requirement connected(
%!     places: cells,
%!     from: cells = spawn,
%!     items: cells = nowhere,
%!     jumps: flag = true,
%!     villager: flag = false)
%! uses walks(places, from, items)
%! judges from
%! says unreachable "a place that can't be walked to"
%! says no_way_back "can be walked to, but has no way back"
%! says out_of_reach "can't be walked to"
%! says no_footing "has no room to stand, or nowhere safe to land"
%! says places "holds no place to stand"

% Define
there(I,Z) :- home(I,Z).
there(I,W) :- there(I,Z), leads(I,Z,W).
back(I,Z) :- home(I,Z).
back(I,Z) :- back(I,W), leads(I,Z,W).

got(I,C) :- approach(I,Z,C), there(I,Z).
fetched(I,C) :- approach(I,Z,C), there(I,Z), back(I,Z).

% Test
violated(I,unreachable,C) :- zone_of(I,Z,C), not there(I,Z).
violated(I,no_way_back,C) :- zone_of(I,Z,C), there(I,Z), not back(I,Z).
violated(I,out_of_reach,C) :- items(I,C), home(I,_), not got(I,C).
violated(I,no_way_back,C) :- got(I,C), not fetched(I,C).
violated(I,no_footing,C) :- unfooted(I,C).

unjudged(I,places) :- connected(I), not zone_of(I,_,_).
unjudged(I,items) :- connected(I), not items(I,_).
