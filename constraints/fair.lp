% Asks that no team or lone player has a head start. Their travel times to the nearest `target`
% must tie, and each must be first to equally many. Times tie if they differ by at most the share
% `within`, or by `frames`.
%
% Sides are compared by their sorted times: quickest with quickest, second with second.
% They tie under the quickest play, and more loosely under careful play.
%
%! requirement fair(
%!     target: cells = powerup,
%!     within: share = 5%,
%!     frames: whole = 3,
%!     opponents: share = 10%,
%!     head_start: whole = 0.75s,
%!     hidden: flag = false,
%!     hazards: flag = false,
%!     odds: share = 3.5%,
%!     simulated: flag = generated and size.x * size.y <= 3000,
%!     exposure: flag = false,
%!     height: flag = false,
%!     careful: share = 20%,
%!     _hazards: cells = if hazards then brink() else nowhere,
%!     _lips: cells = if hazards then ground in brink() else nowhere,
%!     _players: cells = spawn,
%!     _watchers: cells = if hidden then spawn else nowhere)
%! uses teams, footless(_players), twins(target), kinds(target), sight(_watchers, _watchers)
%! uses races(_players, target), races(_players, _players), races(_players, _hazards)
%! uses times(_players, target), times(_players, _players), times(_players, _hazards)
%! brings even_odds(within = odds, sides = 4) if simulated
%! brings even_exposure if exposure
%! brings even_height if height
%! heuristic fairness(target, within, frames, opponents, head_start, hidden, _lips, careful)
%! judges _players
%! says nearest "is further than another side from its nearest target"
%! says opponent "is further than another side from its nearest opponent"
%! says hazard "is further than another side from its nearest hazard"
%! says too_close "is nearer to an opponent than `head_start` allows"
%! says first "is first to more targets than another side"
%! says careful "doesn't tie with another side under careful play"
%! says unproved "may have an edge: the search couldn't pin its quickest times closely enough"
%! says uneven "is on a team with more players than another"
%! says no_footing "has no room to stand, or nowhere safe to land"
%! says in_sight "can see an opponent's spawn"
%! says target "is out of every side's reach"
%! says no_race "no side can get to a target or an opponent"
%! proves nearest, opponent, hazard, too_close, first, uneven, in_sight
%! skips one_side "there is only one side"

% Define: a race is to the nearest target of one kind, the nearest opponent or hazard.
side(A) :- team(_,A).
rival(S,R) :- team(S,A), team(R,B), A != B.
rank(A,1..N) :- side(A), N = #count { S : team(S,A) }.

race(I,nearest(K),nearest,W) :- population(I,K,_), within(I,W).
race(I,opponent,opponent,W) :- opponents(I,W).
race(I,hazard,hazard,W) :- within(I,W).

% The true quickest time lies between the clocks `soon` and `quick`.
clock(I,quick,S,C,T) :- quickest(I,S,C,T).
clock(I,soon,S,C,T) :- soonest(I,S,C,T).
clock(I,careful,S,C,T) :- time(I,S,C,T).
arrives(I,P,nearest(K),S,T) :- kind(I,C,K), clock(I,P,S,C,T).
arrives(I,P,opponent,S,T) :- rival(S,R), clock(I,P,S,R,T).
arrives(I,P,hazard,S,T) :- _hazards(I,C), clock(I,P,S,C,T).

% One side's time by the clock P is compared with the others' by the clock Q. Twins are equal
% whatever the true times are.
versus(I,quick,quick;I,careful,careful) :- fair(I), not twins(I).
versus(I,soon,quick;I,quick,soon) :- soonest(I,_,_,_), not twins(I).

% U is the latest time that ties with T.
slack(I,(quick;soon),W,W,F) :- race(I,_,_,W), frames(I,F), not twins(I).
slack(I,careful,W,W+V,4*F) :- race(I,_,_,W), frames(I,F), careful(I,V), not twins(I).
ties(I,P,T,W,T+F) :- clock(I,P,_,_,T), slack(I,P,W,V,F), T*V/1000 < F.
ties(I,P,T,W,T+T*V/1000) :- clock(I,P,_,_,T), slack(I,P,W,V,F), T*V/1000 >= F.

% Times count on frame by frame, which grounds far less than comparing every pair of them.
horizon(I,H) :- fair(I), H = #max { U : ties(I,_,_,_,U) }.
there_by(I,P,R,S,T) :- arrives(I,P,R,S,T), P != soon.
there_by(I,P,R,S,T+1) :- there_by(I,P,R,S,T), horizon(I,H), T < H.

% The Nth quickest of some side sets the pace that every side's Nth must keep.
sets(I,P,R,1,T) :- arrives(I,P,R,_,T).
sets(I,P,R,N,T) :- arrives(I,P,R,Q,T), team(Q,A), rank(A,N), N > 1,
                   N <= #count { S : arrives(I,P,R,S,V), V <= T, team(S,A) }.
behind(I,P,Reason,S) :- versus(I,P,Q), Q != soon, sets(I,P,R,N,T), race(I,R,Reason,W),
                        ties(I,P,T,W,U), team(S,A), rank(A,N),
                        #count { O : there_by(I,Q,R,O,U), team(O,A) } < N.

% A side is first to a target unless a rival gets there sooner, or ties.
contested(I,P,Q,S,C) :- versus(I,P,Q), kind(I,C,K), K != cells, clock(I,P,S,C,T), within(I,W),
                        ties(I,P,T,W,U), rival(S,R), clock(I,Q,R,C,V), V <= U.
first(I,P,Q,K,A,C) :- versus(I,P,Q), kind(I,C,K), K != cells, clock(I,P,S,C,_), team(S,A),
                      not contested(I,P,Q,S,C).
even_share(I,K,N/M) :- population(I,K,N), K != cells, M = #count { A : side(A) }, M > 1.
owns(I,P,K,A,N) :- versus(I,P,P), even_share(I,K,E), side(A), N = 1..E+1,
                   N <= #count { C : first(I,P,P,K,A,C) }.

fault(I,Reason,S) :- behind(I,quick,Reason,S).
fault(I,too_close,S) :- arrives(I,quick,opponent,S,T), head_start(I,H), T < H.
fault(I,first,S) :- owns(I,quick,K,A,N), team(S,A), side(B), not owns(I,quick,K,B,N).
fault(I,first,S) :- owns(I,quick,K,A,E+1), even_share(I,K,E), team(S,A).

% A fault among the routes found is sure if no quicker play could make up for it.
timed(I) :- soonest(I,_,_,_).
sure(I,Reason,S) :- fault(I,Reason,S), not timed(I).
sure(I,too_close,S) :- fault(I,too_close,S).
sure(I,Reason,S) :- timed(I), fault(I,Reason,S), race(I,R,Reason,W), sets(I,quick,R,N,T),
                    ties(I,quick,T,W,U), team(S,A), rank(A,N),
                    #count { O : arrives(I,soon,R,O,V), V <= U, team(O,A) } < N.
sure(I,first,S) :- timed(I), fault(I,first,S), team(S,A), side(B), even_share(I,K,_),
                   N = #count { C : first(I,quick,soon,K,A,C) },
                   N > #count { C : first(I,soon,quick,K,B,C) }.

doubt(I,S) :- behind(I,soon,_,S).
doubt(I,S) :- arrives(I,soon,opponent,S,T), head_start(I,H), T < H.
doubt(I,S) :- first(I,soon,quick,K,A,C), not first(I,quick,soon,K,A,C), side(2), team(S,A).

% Test
violated(I,Reason,S) :- sure(I,Reason,S).
violated(I,unproved,S) :- fault(I,_,S), not sure(I,_,_).
violated(I,unproved,S) :- doubt(I,S), not fault(I,_,_).
violated(I,careful,S) :- behind(I,careful,_,S), not fault(I,_,_).
violated(I,careful,S) :- owns(I,careful,K,A,E+1), even_share(I,K,E), team(S,A), not fault(I,_,_).
violated(I,uneven,S) :- fair(I), team(S,A), rank(A,N), side(B), not rank(B,N).
violated(I,no_footing,S) :- footless(I,S), team(S,_), team(_,2).
violated(I,in_sight,S) :- sees(I,S,R), rival(S,R).

unjudged(I,target) :- fair(I), side(2), not arrives(I,quick,nearest(_),_,_).
unjudged(I,no_race) :- fair(I), side(2), not arrives(I,quick,_,_,_), not hidden(I,true).
unjudged(I,one_side) :- fair(I), not side(2).
