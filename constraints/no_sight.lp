% Asks that no `from` has a line of sight to any `to`. With one argument, as in `no_sight(spawn)`,
% it asks that they can't see each other.
%
%! requirement no_sight(from: cells, to: cells = from)
%! uses sight(from, to)
%! heuristic out_of_sight(from, to)
%! judges from, to
%! says in_sight "has a line of sight"
%! skips alone "one cell has no other to be compared with"

% Test
violated(I,in_sight,A) :- sees(I,A,B), from(I,A), to(I,B).

unjudged(I,alone) :- no_sight(I), #count { C : from(I,C); C : to(I,C) } < 2.
