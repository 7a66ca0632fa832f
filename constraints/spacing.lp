% Measures the straight-line distance from each `from` to the nearest other `to`, in tiles. With
% one argument, as in `spacing(spawn)`, it measures how far apart they are.
%
%! measure spacing(from: cells, to: cells = from): thousandths
%! uses distances(from, to)
%! heuristic distance(from, to)
%! judges from, to
%! says too_near "is too near"
%! says too_far "has none near enough"
%! skips alone "one cell has no other to be compared with"

% Define
served(I,A) :- distance(I,A,B,D), to(I,B), high(I,H), D <= H.

% Test
violated(I,too_near,A) :- distance(I,A,B,D), from(I,A), to(I,B), low(I,L), D < L.
violated(I,too_far,A) :- from(I,A), high(I,_), to(I,_), not served(I,A).

unjudged(I,alone) :- spacing(I), #count { C : from(I,C); C : to(I,C) } < 2.
