% Asks that no player can get to any of `what` before using all of `first`, which are pickups or
% doors. Use it to rule out sequence breaks.
%
% The listed moves steer the solver, and a search of all inputs has the last word.
%
%! requirement only_after(what: cells, first: cells, from: cells = spawn)
%! uses ledges, starts(from), touches(what), used(first)
%! uses sequence_breaks(from, what, first)
%! judges from, what, first
%! says too_soon "can be reached too soon"
%! says unproved "may be reachable too soon: the search couldn't rule it out"
%! proves too_soon
%! says from "has nowhere safe to stand"
%! says out_of_reach "no known way leads to any of `what`, early or late"

% Define
there(I,N) :- start(I,_,N).
there(I,M) :- there(I,N), link(N,M).
got(I,C) :- what(I,C), there(I,N), touch(I,N,C).
got(I,C) :- sequence_break(I,C,_).
early(I,C) :- what(I,C), there(I,N), touch(I,N,C), first(I,F), not used(I,N,F).
early(I,C) :- sequence_break(I,C,shown).

% Test
violated(I,too_soon,C) :- early(I,C).
violated(I,unproved,C) :- sequence_break(I,C,possible), not early(I,C).

unjudged(I,from) :- only_after(I), not start(I,_,_).
unjudged(I,out_of_reach) :- what(I,_), start(I,_,_), not got(I,_).
