% From every place to stand that is joined to a spawn by open cells, there is a way back
% to a spawn, or on to a goal. That includes places that no move reaches, as a player may
% be knocked there. There is no endless fall through a wrap.
%
%! requirement no_dead_ends(
%!     places: cells = everywhere,
%!     from: cells = spawn,
%!     goals: cells = goal)
%! early
%! uses ledges, pockets, shafts, starts(from), touches(goals), covers(places)
%! judges from
%! says trapped "a place with no way out"
%! says endless_fall "an endless fall"

% Define
safe(I,L) :- start(I,_,L).
safe(I,L) :- goals(I,C), touch(I,L,C).
safe(I,L) :- safe(I,M), link(L,M).

joined(I,P) :- start(I,_,L), inside(L,P).
joined(I,Q) :- joined(I,P), opening(P,Q), pocket(Q).
judged(I,C) :- inside(C,P), joined(I,P).

stops(S) :- shaft(S,C), not falls(C).

% Test
violated(I,trapped,ledge(L)) :- covered(I,L), judged(I,L), not safe(I,L).
violated(I,endless_fall,S) :- shaft(S,S), judged(I,S), not stops(S).
