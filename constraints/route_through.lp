% Asks for a route from each `from` that visits up to six stops in order. If a stop selects
% several cells, any one will do. It doesn't forbid other orders, as `only_after` does.
%
%! requirement route_through(
%!     from: cells,
%!     first: cells,
%!     second: cells = nowhere,
%!     third: cells = nowhere,
%!     fourth: cells = nowhere,
%!     fifth: cells = nowhere,
%!     sixth: cells = nowhere)
%! uses ledges, starts(from), passes(first), passes(second), passes(third)
%! uses passes(fourth), passes(fifth), passes(sixth), lasting(second)
%! judges from, first
%! says no_way "can't be reached from the start"
%! says no_way_on "can't be reached after the stops before it"

% Define
stop(I,1,C) :- first(I,C).
stop(I,2,C) :- second(I,C).
stop(I,3,C) :- third(I,C).
stop(I,4,C) :- fourth(I,C).
stop(I,5,C) :- fifth(I,C).
stop(I,6,C) :- sixth(I,C).

% after(I,S,K,N): the player from S can be at N, with K stops behind them.
after(I,S,0,N) :- from(I,S), start(I,S,N).
after(I,S,K,M) :- after(I,S,K,N), link(N,M), stop(I,K+1,_).
after(I,S,K+1,M) :- after(I,S,K,N), pass(I,N,M,C), stop(I,K+1,C).
after(I,S,K+1,N) :- after(I,S,K,N), K < 6, not stop(I,K+1,_).

% Test
violated(I,no_way,C) :- stop(I,1,C), from(I,S), not after(I,S,1,_).
violated(I,no_way_on,C) :- stop(I,K,C), K > 1, from(I,S), after(I,S,K-1,_), not after(I,S,K,_).

unjudged(I,from) :- route_through(I), not from(I,_).
unjudged(I,second) :- route_through(I), not second(I,_).
unjudged(I,third) :- route_through(I), not third(I,_).
unjudged(I,fourth) :- route_through(I), not fourth(I,_).
unjudged(I,fifth) :- route_through(I), not fifth(I,_).
unjudged(I,sixth) :- route_through(I), not sixth(I,_).
