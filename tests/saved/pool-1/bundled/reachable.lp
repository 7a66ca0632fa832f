% Every place to stand that is joined to a spawn by open cells, every item and every
% spawn can be reached from every spawn. A generated level has no sealed cavity either.
%
%! requirement reachable(
%!     places: cells = everywhere,
%!     from: cells = spawn,
%!     items: cells = entities,
%!     no_cavities: flag = generated)
%! early
%! uses ledges, pockets, starts(from), touches(items), covers(places)
%! judges from
%! says unreachable "a place that can't be reached from every spawn"
%! says out_of_reach "can't be reached from every spawn"
%! says no_footing "has no room to stand, or nowhere safe to land"
%! says sealed "a sealed cavity"

% Define
reached(I,S,L) :- start(I,S,L).
reached(I,S,M) :- reached(I,S,L), link(L,M).
got(I,S,C) :- reached(I,S,L), touch(I,L,C).

joined(I,P) :- start(I,_,L), inside(L,P).
joined(I,Q) :- joined(I,P), opening(P,Q), pocket(Q).
judged(I,L) :- covered(I,L), inside(L,P), joined(I,P).

player(I,S) :- start(I,S,_).

% Test
violated(I,unreachable,ledge(L)) :- judged(I,L), player(I,S), not reached(I,S,L).
violated(I,out_of_reach,C) :- items(I,C), player(I,S), not got(I,S,C).
violated(I,no_footing,S) :- from(I,S), not player(I,S).
violated(I,sealed,pocket(P)) :- no_cavities(I,true), player(I,_), pocket(P), not joined(I,P).
