% How many cells are selected by `of`. Pass `among` to count only within those cells.
%
%! measure count(of: cells, among: cells = everywhere): whole
%! uses tally(of, among)
%! judges among
%! says too_few "there are too few"
%! says too_many "there are too many"

% Test
violated(I,too_few,none) :- low(I,L), #sum { N,G : part(I,G,N) } < L.
violated(I,too_many,none) :- high(I,H), #sum { N,G : part(I,G,N) } > H.
