% Measures the length of the outline of `of`, seen from above, in sides of cells. The map's own
% border doesn't count.
%
%! measure edge_length(of: cells = ground): whole
%! uses rim(of)
%! says too_short "the edge is too short"
%! says too_long "the edge is too long"

% Test
violated(I,too_short,none) :- rim(I,N,_,_), low(I,L), N < L.
violated(I,too_long,none) :- rim(I,N,_,_), high(I,H), N > H.
