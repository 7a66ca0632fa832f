% No gate can be walked round: even with every other door open, one of its sides can be
% reached only through it. A gate is a connected piece of a tile that changes during play.
%
%! requirement no_bypass(gates: cells = everywhere, from: cells = spawn)
%! early
%! uses detours(from, gates)
%! judges from, gates
%! says bypassed "a gate that can be walked round"

% Define
without(I,G,L) :- gate(I,G,_), source(I,L).
without(I,G,M) :- without(I,G,L), way(I,L,M,K), not crosses(I,K,G).
guards(I,G) :- side(I,G,L), not without(I,G,L).

% Test
violated(I,bypassed,C) :- gate(I,G,C), source(I,_), not guards(I,G).
