% No gate can be walked round. Even with every other door open, a player who doesn't pass
% through it gets to no two opposite sides of it, and misses some side that it leads to.
% A gate is a connected piece of a tile that changes during play.
%
%! requirement no_bypass(gates: cells = everywhere, from: cells = spawn)
%! early
%! uses detours(from, gates)
%! judges from, gates
%! says bypassed "a gate that can be walked round"
%! says from "has nowhere to stand"
%! says no_gate "there is no gate: no selected tile changes during play"

% Define
with(I,L) :- source(I,L).
with(I,M) :- with(I,L), way(I,L,M,_).
without(I,G,L) :- gate(I,G,_), source(I,L).
without(I,G,M) :- without(I,G,L), way(I,L,M,K), not crosses(I,K,G).
met(I,G,F) :- side(I,G,F,L), without(I,G,L).
guards(I,G) :- side(I,G,_,L), with(I,L), not without(I,G,L).

% Test
violated(I,bypassed,C) :- gate(I,G,C), met(I,G,F), met(I,G,F^1).
violated(I,bypassed,C) :- gate(I,G,C), met(I,G,_), not guards(I,G).

unjudged(I,no_gate) :- no_bypass(I), not gate(I,_,_).
unjudged(I,from) :- gate(I,_,_), not source(I,_).
