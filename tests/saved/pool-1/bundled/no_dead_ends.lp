% From every place to stand that is joined to a spawn by open cells, there is a way on
% to a goal, or else back: to some spawn, and to each spawn from which a player gets there.
% That includes places that no move reaches, as a player may be knocked there. There is no
% endless fall through a wrap.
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
onward(I,L) :- goals(I,C), touch(I,L,C).
onward(I,L) :- onward(I,M), link(L,M).
back(I,S,L) :- start(I,S,L).
back(I,S,L) :- back(I,S,M), link(L,M).
stranded(I,L) :- covered(I,L), not back(I,_,L).

% With one spawn, a way back to some spawn is a way back to each.
there(I,S,L) :- start(I,S,L), start(I,R,_), R != S.
there(I,S,M) :- there(I,S,L), link(L,M).
stranded(I,L) :- covered(I,L), there(I,S,L), not back(I,S,L).

joined(I,P) :- start(I,_,L), inside(L,P).
joined(I,Q) :- joined(I,P), opening(P,Q), pocket(Q).
judged(I,C) :- inside(C,P), joined(I,P).

stops(S) :- shaft(S,C), not falls(C).

% Test
violated(I,trapped,ledge(L)) :- stranded(I,L), judged(I,L), not onward(I,L).
violated(I,endless_fall,S) :- shaft(S,S), judged(I,S), not stops(S).
