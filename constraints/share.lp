% Measures the share of the level that `of` selects. Pass `among` to measure the share of those
% cells instead.
%
%! measure share(of: cells, among: cells = everywhere): share
%! uses tally(of, among)
%! judges among
%! says too_few "the share is too small"
%! says too_many "the share is too large"

% Test: part / whole against a bound, multiplied out.
violated(I,too_few,none) :- low(I,L),
    #sum { 1000*N,part,G : part(I,G,N); -L*N,whole,G : whole(I,G,N) } < 0.
violated(I,too_many,none) :- high(I,H),
    #sum { 1000*N,part,G : part(I,G,N); -H*N,whole,G : whole(I,G,N) } > 0.
