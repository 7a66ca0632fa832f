% The travel time from each selected cell to the nearest other target, in frames.
%
%! measure time(from: cells, to: cells): whole
%! uses times(from, to)
%! heuristic travel_time(from, to)
%! judges from, to
%! says no_route "has no route there"
%! says too_soon "gets there too soon"
%! says too_late "doesn't get there in time"
%! skips alone "one cell has no other to be compared with"

% Define
linked(I,A) :- time(I,A,B,_), A != B, to(I,B).
served(I,A) :- time(I,A,B,T), A != B, to(I,B), high(I,H), T <= H.

% Test
violated(I,no_route,A) :- from(I,A), to(I,B), A != B, not linked(I,A).
violated(I,too_soon,A) :- time(I,A,B,T), A != B, from(I,A), to(I,B), low(I,L), T < L.
violated(I,too_late,A) :- from(I,A), high(I,_), to(I,_), not served(I,A).

unjudged(I,alone) :- time(I), #count { C : from(I,C); C : to(I,C) } < 2.
