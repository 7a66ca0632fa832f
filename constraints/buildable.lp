% Connected flat ground: the share of the map in the largest connected piece of those parts of a
% selection where a square fits, as a base needs.
%
%! measure buildable(of: cells = ground, side: whole = 5): share
%! uses expanse(of)
%! says too_small "there is too little connected room to build"
%! says too_large "there is too much connected room to build"

% Test
violated(I,too_small,none) :- expanse(I,Down,_), low(I,L), Down < L.
violated(I,too_large,none) :- expanse(I,_,Up), high(I,H), Up > H.
