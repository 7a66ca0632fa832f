% Measures how exact a player's timing must be. It is the number of frames allowed for the
% tightest input on the easiest route from each `from` to any `to`. A wider window is easier.
% An upper bound holds however well the player plays.
%
%! measure input_window(from: cells = spawn, to: cells = goal): whole
%! uses starts(from), windows(from, to), wide_windows(from, to)
%! judges from, to
%! says no_route "has no route there"
%! says too_tight "the easiest route has too tight a move from here"
%! says too_easy "has a route with no move that tight"
%! says unproved "may have a route with no move that tight: the search couldn't rule it out"
%! skips alone "one cell has no other to be compared with"

% Define
route(I,A,W) :- window(I,A,B,W,_), from(I,A), to(I,B).
easiest(I,A,W) :- route(I,A,W), not route(I,A,V) : V = W+1..30.

% Test
violated(I,no_route,A) :- from(I,A), to(I,B), A != B, not route(I,A,_).
violated(I,too_tight,C) :- easiest(I,A,W), low(I,L), W < L, window(I,A,B,W,C), to(I,B).
violated(I,too_easy,A) :- route(I,A,W), high(I,H), W > H.
violated(I,unproved,A) :- wide_window(I,A).

unjudged(I,from) :- input_window(I), not from(I,_).
unjudged(I,alone) :- input_window(I), #count { C : from(I,C); C : to(I,C) } < 2.
