% No player gets to any of `what` before using up all of `first`: pickups, or doors.
%
%! requirement only_after(what: cells, first: cells, from: cells = spawn)
%! uses ledges, starts(from), touches(what), used(first)
%! judges from, what, first
%! says too_soon "can be reached too soon"
%! says from "has nowhere to stand"

% Define
there(I,N) :- start(I,_,N).
there(I,M) :- there(I,N), link(N,M).

% Test
violated(I,too_soon,C) :- what(I,C), there(I,N), touch(I,N,C), first(I,F), not used(I,N,F).

unjudged(I,from) :- only_after(I), not start(I,_,_).
