% The largest rectangle of selected cells, as a share of the level.
% `largest_box(not solid)` measures emptiness.
%
%! measure largest_box(of: cells): thousandths
%! uses box(of)
%! says too_small "the largest rectangle is too small"
%! says too_large "the corner of too large a rectangle"

% Test. Bounds past 100% act as 100.1%.
violated(I,too_small,none) :- box(I,_,N,All), low(I,B), L = #min { B; 1001 }, 1000*N < L*All.
violated(I,too_large,C) :- box(I,C,N,All), high(I,H), H < 1000, 1000*N > H*All.
