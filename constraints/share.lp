% The share of the level, or of some part of it, that is selected.
%
%! measure share(of: cells, among: cells = everywhere): thousandths
%! uses tally(of, among)
%! judges among
%! says too_few "the share is too small"
%! says too_many "the share is too large"

% Test: part / whole against a bound, multiplied out. Bounds past 100% act as 100.1%.
violated(I,too_few,none) :- low(I,B), L = #min { B; 1001 }, L > 0,
    #sum { 1000*N,part,G : part(I,G,N); -L*N,whole,G : whole(I,G,N) } < 0.
violated(I,too_many,none) :- high(I,B), H = #max { B; -1 }, H < 1000,
    #sum { 1000*N,part,G : part(I,G,N); -H*N,whole,G : whole(I,G,N) } > 0.
