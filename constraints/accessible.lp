% Measures how much of a map is one connected area, seen from above. It is the share of the map
% that lies in the largest connected piece of `of`.
%
%! measure accessible(of: cells = ground): share
%! uses expanse(of)
%! says too_small "the largest piece is too small"
%! says too_large "the largest piece is too large"

% Test
violated(I,too_small,none) :- expanse(I,Down,_), low(I,L), Down < L.
violated(I,too_large,none) :- expanse(I,_,Up), high(I,H), Up > H.
