% Measures how many of `to` can be seen from each `from`.
%
%! measure visible(from: cells, to: cells): whole
%! uses sight(from, to)
%! judges from, to
%! says too_few "sees too few"
%! says too_many "sees too many"

% Test
violated(I,too_few,A) :- from(I,A), to(I,_), low(I,L), #count { B : sees(I,A,B), to(I,B) } < L.
violated(I,too_many,A) :- from(I,A), high(I,H), #count { B : sees(I,A,B), to(I,B) } > H.
