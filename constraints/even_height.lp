% Asks that no team or lone player starts more than `within` tiles higher up than another.
%
% Teams are compared in sorted order, lowest with lowest.
%
%! requirement even_height(within: whole = 2, _players: cells = spawn)
%! uses teams, altitudes(_players), footless(_players)
%! heuristic equal_height(within)
%! judges _players
%! says higher "starts higher up than another side"
%! says uneven "is on a team with more players than another"
%! says no_footing "has no room to stand, or nowhere safe to land"
%! skips one_side "there is only one side"
%! skips no_up "nothing is higher up in a level that is seen from above, or wraps in y"

% Define: S is the Nth lowest of its side.
before(I,Q,S) :- altitude(I,Q,Y), altitude(I,S,Z), team(Q,A), team(S,A), (Y,Q) < (Z,S).
rank(I,S,N) :- altitude(I,S,_), N = #count { Q : before(I,Q,S) }.
players(A,N) :- team(_,A), N = #count { S : team(S,A) }.

% Test
violated(I,uneven,S) :- rank(I,S,_), team(S,A), players(A,N), players(_,M), M < N.
violated(I,no_footing,S) :- footless(I,S), team(S,_), team(_,2).
violated(I,higher,S) :- rank(I,S,N), rank(I,R,N), altitude(I,S,Y), altitude(I,R,Z),
                        within(I,W), Y > Z + W.

unjudged(I,one_side) :- even_height(I), not team(_,2).
unjudged(I,no_up) :- even_height(I), team(_,2), not altitude(I,_,_).
