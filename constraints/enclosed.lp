% Asks that no monster can walk in from outside to `inside`, except through `gates`. Set `wall` to
% at least your wall's thickness, so that its top doesn't count as outside.
%
% Outside begins more than `wall` columns from both `inside` and `gates`.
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
