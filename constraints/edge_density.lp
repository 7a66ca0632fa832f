% Measures how ragged the outline of `of` is, seen from above. It is the outline's length divided
% by the map's area, so you can compare maps of different sizes.
%
%! measure edge_density(of: cells = ground): thousandths
%! uses rim(of)
%! says too_short "the edge is too short for the map's area"
%! says too_long "the edge is too long for the map's area"

% Test
violated(I,too_short,none) :- rim(I,_,Down,_), low(I,L), Down < L.
violated(I,too_long,none) :- rim(I,_,_,Up), high(I,H), Up > H.
