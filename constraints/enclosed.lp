% A monster outside can't get to any place in `inside`, except through cells of `gates`.
% Outside begins more than `wall` columns from both, so the top of a wall is neither.
%
%! requirement enclosed(inside: cells, gates: cells = nowhere, wall: whole = 4)
%! uses prowls(inside, gates)
%! judges inside
%! says breached "a monster can get in here"
%! says inside "holds no place to stand"

% Define
roamed(I,Z) :- outside(I,Z).
roamed(I,W) :- roamed(I,Z), prowl(I,Z,W).

% Test
violated(I,breached,C) :- entry(I,Z,C), roamed(I,Z).

unjudged(I,inside) :- enclosed(I), not inner_place(I,_).
