% Asks that no player can get round a gate, in real play or with every other door open. A gate is
% a connected piece of a tile that changes during play, such as a locked door. Pass `gates` to judge
% only some of them.
%
% A player who doesn't pass through a gate must get to no two opposite sides of it, and must miss
% some side that it leads to, and some entity or dead end beyond that. The listed moves steer the
% solver, and a search of all inputs has the last word.
%
%! requirement no_bypass(gates: cells = everywhere, from: cells = spawn, _drafted: flag = generated)
%! early
%! uses detours(from, gates), bypasses(from, gates), hollow_gates(from, gates)
%! judges from, gates
%! says bypassed "a gate that can be walked round"
%! says guards_nothing "a gate that can be walked round, or that leads to no safe place"
%! says unproved "a gate that may have a way round: the search couldn't rule one out"
%! proves bypassed
%! says from "has nowhere safe to stand"
%! says only_a_passage "a gate guards only a passage: all that it leads to may be reached without it"
%! says out_of_reach "no player gets to any gate"
%! says no_gate "there is no gate: no selected tile changes during play"

% Define
% A way round is either `shown` by a route, or `possible` as far as the search can tell.
without(I,G,(shown;possible),L) :- gate(I,G,_), source(I,L).
without(I,G,(How;possible),L) :- bypass(I,G,L,How), source(I,_).
without(I,G,How,M) :- without(I,G,How,L), way(I,L,M,K), not crosses(I,K,G).
with(I,G,L) :- without(I,G,shown,L).
with(I,G,L) :- touched(I,G,shown,3), underneath(I,G,L).
with(I,G,M) :- with(I,G,L), way(I,L,M,_).
touched(I,G,How,F) :- side(I,G,F,L), without(I,G,How,L).
touched(I,G,(How;possible),F) :- outflanked(I,G,F,How), source(I,_).
guards(I,G,How) :- side(I,G,_,L), with(I,G,L), touched(I,G,How,_), not without(I,G,How,L).
round(I,G,How) :- touched(I,G,How,F), touched(I,G,How,F^1).
% That a gate leads nowhere new rests on the listed moves, so it proves no way round.
idle(I,G,How) :- touched(I,G,How,_), not guards(I,G,How).
shown(I,G) :- round(I,G,shown).
shown(I,G) :- idle(I,G,shown).

% Test
violated(I,bypassed,C) :- gate(I,G,C), round(I,G,shown).
violated(I,guards_nothing,C) :- gate(I,G,C), idle(I,G,shown), not round(I,G,shown).
violated(I,unproved,C) :- gate(I,G,C), round(I,G,possible), not shown(I,G).
violated(I,unproved,C) :- gate(I,G,C), idle(I,G,possible), not shown(I,G).
violated(I,guards_nothing,C) :- gate(I,G,C), hollow(I,G,shown), not _drafted(I,true).
violated(I,unproved,C) :- gate(I,G,C), hollow(I,G,possible), not _drafted(I,true).

% A build may yet put something in the passage, so only its finished level is held to this.
unjudged(I,only_a_passage) :- hollow(I,_,_).
unjudged(I,out_of_reach) :- gate(I,_,_), source(I,_), not touched(I,_,_,_).
unjudged(I,no_gate) :- no_bypass(I), not gate(I,_,_).
unjudged(I,from) :- gate(I,_,_), not source(I,_).
