% Asks that no player can get round a gate, in real play or with every other door open. A gate is
% a connected piece of a tile that changes during play, such as a locked door. Pass `gates` to judge
% only some of them.
%
% A player who doesn't pass through a gate must get to no two opposite sides of it, and must miss
% some side that it leads to. The listed moves steer the solver, and a search of all inputs has
% the last word.
%
%! requirement no_bypass(gates: cells = everywhere, from: cells = spawn)
%! early
%! uses detours(from, gates), bypasses(from, gates)
%! judges from, gates
%! says bypassed "a gate that can be walked round"
%! says guards_nothing "a gate that can be walked round, or that leads to no safe place"
%! says unproved "a gate that may have a way round: the search couldn't rule one out"
%! proves bypassed
%! says from "has nowhere safe to stand"
%! says no_gate "there is no gate: no selected tile changes during play"

% Define
% A way round is either `shown` by a route, or `possible` as far as the search can tell.
without(I,G,(shown;possible),L) :- gate(I,G,_), source(I,L).
without(I,G,(How;possible),L) :- bypass(I,G,L,How), source(I,_).
without(I,G,How,M) :- without(I,G,How,L), way(I,L,M,K), not crosses(I,K,G).
with(I,G,L) :- without(I,G,shown,L).
with(I,G,M) :- with(I,G,L), way(I,L,M,_).
met(I,G,How,F) :- side(I,G,F,L), without(I,G,How,L).
guards(I,G,How) :- side(I,G,_,L), with(I,G,L), met(I,G,How,_), not without(I,G,How,L).
touched(I,G,How,F) :- met(I,G,How,F).
touched(I,G,(How;possible),F) :- outflanked(I,G,F,How), source(I,_).
round(I,G,How) :- touched(I,G,How,F), touched(I,G,How,F^1).
% That a gate leads nowhere new rests on the listed moves, so it proves no way round.
idle(I,G,How) :- met(I,G,How,_), not guards(I,G,How).
shown(I,G) :- round(I,G,shown).
shown(I,G) :- idle(I,G,shown).

% Test
violated(I,bypassed,C) :- gate(I,G,C), round(I,G,shown).
violated(I,guards_nothing,C) :- gate(I,G,C), idle(I,G,shown), not round(I,G,shown).
violated(I,unproved,C) :- gate(I,G,C), round(I,G,possible), not shown(I,G).
violated(I,unproved,C) :- gate(I,G,C), idle(I,G,possible), not shown(I,G).

unjudged(I,no_gate) :- no_bypass(I), not gate(I,_,_).
unjudged(I,from) :- gate(I,_,_), not source(I,_).
