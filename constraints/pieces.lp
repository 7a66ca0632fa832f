% Measures how many separate pieces the cells of `of` form, where cells join side to side. For
% example, `pieces(ground)` counts ledges.
%
%! measure pieces(of: cells): whole
%! uses pieces(of)
%! heuristic piece_count(of)
%! says too_few "there are too few pieces"
%! says too_many "there are too many pieces"

% Test
violated(I,too_few,none) :- low(I,L), #count { C : piece(I,C,_) } < L.
violated(I,too_many,none) :- high(I,H), #count { C : piece(I,C,_) } > H.
