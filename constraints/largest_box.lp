% Measures the largest rectangle of cells in `of`, as a share of the level. Bound
% `largest_box(not solid)` to rule out big empty spaces.
%
%! measure largest_box(of: cells): share
%! uses box(of)
%! says too_small "the largest rectangle is too small"
%! says too_large "the corner of too large a rectangle"

% Test
violated(I,too_small,none) :- box(I,_,N,All), low(I,L), 1000*N < L*All.
violated(I,too_large,C) :- box(I,C,N,All), high(I,H), 1000*N > H*All.
