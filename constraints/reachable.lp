% Asks that a player can get from every spawn in `from` to every place to stand in `places`, and
% to all the `items`. In a generated level, it also forbids sealed cavities. Pass
% `only_reached = true` to ignore ledges that no player can get to.
%
% The places that count are those that open cells join to a spawn.
%
%! requirement reachable(
%!     places: cells = if negated then nowhere else everywhere,
%!     from: cells = spawn,
%!     items: cells = if negated and places != nowhere then nowhere else entities,
%!     no_cavities: flag = generated and not negated,
%!     only_reached: flag = false)
%! early
%! uses ledges, situations, pockets, starts(from), touches(items), covers(places)
%! heuristic way_there(from, items, places, only_reached)
%! judges from
%! says unreachable "a place that can't be reached from every spawn"
%! says out_of_reach "can't be reached from every spawn"
%! says no_footing "has no room to stand, or nowhere safe to land"
%! says sealed "a sealed cavity"
%! proves sealed
%! says from "has nowhere safe to stand"
%! says places "holds no place to stand that is joined to a start"
%! says alone "there is no place or item to get to"

% Define
reached(I,S,N) :- start(I,S,N).
reached(I,S,M) :- reached(I,S,N), link(N,M).
visited(I,S,L) :- reached(I,S,N), stands(N,L).
got(I,S,C) :- reached(I,S,N), touch(I,N,C).

joined(I,P) :- start(I,_,N), stands(N,L), inside(L,P).
joined(I,Q) :- joined(I,P), opening(P,Q), pocket(Q).
judged(I,L) :- covered(I,L), inside(L,P), joined(I,P), not only_reached(I,true).
judged(I,L) :- covered(I,L), visited(I,_,L), only_reached(I,true).

player(I,S) :- start(I,S,_).

% Test
violated(I,unreachable,ledge(L)) :- judged(I,L), player(I,S), not visited(I,S,L).
violated(I,out_of_reach,C) :- items(I,C), player(I,S), not got(I,S,C).
violated(I,no_footing,S) :- from(I,S), not player(I,S).
violated(I,sealed,pocket(P)) :- no_cavities(I,true), player(I,_), pocket(P), not joined(I,P).

unjudged(I,from) :- reachable(I), not start(I,_,_).
unjudged(I,places) :- reachable(I), not judged(I,_).
unjudged(I,items) :- reachable(I), not items(I,_).
unjudged(I,alone) :- player(I,S), not judged(I,_), not no_cavities(I,true),
                     C = S : items(I,C); R = S : player(I,R).
