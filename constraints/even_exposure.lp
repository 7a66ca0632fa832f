% Asks that no team or lone player starts more in the open than another. A spawn's exposure is the
% share of all ground that can see it, and those shares may differ by `within`.
%
% Teams are compared in sorted order, least exposed with least exposed.
%
%! requirement even_exposure(within: share = 5%, _players: cells = spawn)
%! uses teams, exposures(_players), footless(_players)
%! heuristic equal_exposure(within)
%! judges _players
%! says exposed "can be seen from more of the level than another side"
%! says uneven "is on a team with more players than another"
%! says no_footing "has no room to stand, or nowhere safe to land"
%! skips one_side "there is only one side"

% Define: S is the Nth least exposed of its side.
before(I,Q,S) :- exposure(I,Q,E), exposure(I,S,F), team(Q,A), team(S,A), (E,Q) < (F,S).
rank(I,S,N) :- exposure(I,S,_), N = #count { Q : before(I,Q,S) }.
players(A,N) :- team(_,A), N = #count { S : team(S,A) }.

% Test
violated(I,uneven,S) :- rank(I,S,_), team(S,A), players(A,N), players(_,M), M < N.
violated(I,no_footing,S) :- footless(I,S), team(S,_), team(_,2).
violated(I,exposed,S) :- rank(I,S,N), rank(I,R,N), exposure(I,S,E), exposure(I,R,F),
                         within(I,W), E > F + W.

unjudged(I,one_side) :- even_exposure(I), not team(_,2).
