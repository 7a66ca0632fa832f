% No selected cell has a line of sight to a target.
%
%! requirement no_sight(from: cells, to: cells = from)
%! uses sight(from, to)
%! judges from, to
%! says in_sight "has a line of sight"

% Test
violated(I,in_sight,A) :- sees(I,A,B), from(I,A), to(I,B).
