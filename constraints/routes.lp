% Measures how many separate routes lead from each `from` to each `to`, up to 8. Routes are
% separate if they share no ledge but their first and last. An upper bound holds however well the
% player plays.
%
%! measure routes(from: cells, to: cells): whole
%! uses routes(from, to), most_routes(from, to)
%! heuristic route_count(from, to)
%! judges from, to
%! says too_few "has too few separate routes to it"
%! says too_many "has too many separate routes to it"
%! says unproved "may have too many separate routes to it: the search couldn't rule it out"
%! skips alone "one cell has no other to be compared with"

% Test
violated(I,too_few,B) :- ways(I,A,B,N), from(I,A), to(I,B), low(I,L), N < L.
violated(I,too_many,B) :- ways(I,A,B,N), from(I,A), to(I,B), high(I,H), N > H.
violated(I,unproved,B) :- ways(I,A,B,N), most_ways(I,A,B,M), high(I,H), N <= H, M > H.

unjudged(I,alone) :- routes(I), #count { C : from(I,C); C : to(I,C) } < 2.
