% Measures the travel time from each `from` to the nearest other `to`, in frames. A lower bound
% holds however well the player plays, and an upper bound can be met with room for error.
%
%! measure time(from: cells, to: cells): whole
%! uses times(from, to), shortcuts(from, to)
%! heuristic travel_time(from, to)
%! judges from, to
%! says no_route "has no route there"
%! says too_soon "gets there too soon"
%! says too_late "doesn't get there in time"
%! says hurried "gets there in time only with tight inputs, if at all"
%! says unproved "may get there too soon: the search couldn't rule it out"
%! proves too_soon, too_late
%! skips alone "one cell has no other to be compared with"

% Define
linked(I,A) :- time(I,A,B,_), A != B, to(I,B).
served(I,A) :- time(I,A,B,T), A != B, to(I,B), high(I,H), T <= H.
late(I,A) :- from(I,A), high(I,_), to(I,_), not served(I,A).
early(I,A) :- time(I,A,B,T), A != B, from(I,A), to(I,B), low(I,L), T < L.
early(I,A) :- shortcut(I,A,B,shown), from(I,A), to(I,B).

% Test
violated(I,no_route,A) :- from(I,A), to(I,B), A != B, not linked(I,A), not early(I,A).
violated(I,too_soon,A) :- early(I,A).
violated(I,unproved,A) :- shortcut(I,A,B,possible), from(I,A), to(I,B), not early(I,A).
violated(I,too_late,A) :- late(I,A), out_of_time(I,A).
violated(I,hurried,A) :- late(I,A), not out_of_time(I,A).

unjudged(I,alone) :- time(I), #count { C : from(I,C); C : to(I,C) } < 2.
