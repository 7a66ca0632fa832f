% Measures how much connected room there is to build on. It keeps the parts of `of` where a square
% `side` cells wide fits, and gives the share of the map in their largest connected piece.
%
%! measure buildable(of: cells = ground, side: whole = 5): share
%! uses expanse(of)
%! says too_small "there is too little connected room to build"
%! says too_large "there is too much connected room to build"

% Test
violated(I,too_small,none) :- expanse(I,Down,_), low(I,L), Down < L.
violated(I,too_large,none) :- expanse(I,_,Up), high(I,H), Up > H.
