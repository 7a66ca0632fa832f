% The quickest way to mend an unreachable ledge is to wall it off, and that is no repair.
%
%! requirement unsealed(open: cells, from: cells)
%! uses situations, pockets, starts(from), covers(open)

% Define
joined(I,P) :- start(I,_,N), stands(N,L), inside(L,P).
joined(I,Q) :- joined(I,P), opening(P,Q), pocket(Q).

% Test
violated(I,sealed,ledge(L)) :- covered(I,L), inside(L,P), not joined(I,P).
