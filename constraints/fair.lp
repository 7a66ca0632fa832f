% No side starts with an advantage, in travel time. A side is a team, or a lone player.
% Sides are compared by their sorted times: quickest with quickest, second with second.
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
%!     _brink: cells = if hazards then ground in near(deadly, 1.5) else nowhere,
%!     _players: cells = spawn,
%!     _watchers: cells = if hidden then spawn else nowhere)
%! uses teams, kinds(target), times(_players, target), times(_players, _players)
%! uses times(_players, _brink), sight(_watchers, _watchers)
%! brings even_odds(within = odds, sides = 4) if simulated
%! brings even_exposure if exposure
%! brings even_height if height
%! heuristic fairness(target, within, frames, opponents, head_start, hidden, hazards = _brink)
%! judges _players
%! says nearest "is further than another side from its nearest target"
%! says opponent "is further than another side from its nearest opponent"
%! says hazard "is further than another side from its nearest hazard"
%! says too_close "is nearer to an opponent than `head_start` allows"
%! says first "is first to more targets than another side"
%! says uneven "is on a team with more players than another"
%! says in_sight "can see an opponent's spawn"
%! skips one_side "there is only one side"

% Define: a race is to the nearest target of one kind, the nearest opponent or hazard.
side(A) :- team(_,A).
rival(S,R) :- team(S,A), team(R,B), A != B.
rank(A,1..N) :- side(A), N = #count { S : team(S,A) }.

arrives(I,nearest(K),S,T) :- kind(I,C,K), time(I,S,C,T).
arrives(I,opponent,S,T) :- rival(S,R), time(I,S,R,T).
arrives(I,hazard,S,T) :- _brink(I,C), time(I,S,C,T).
race(I,nearest(K),nearest,W) :- population(I,K,_), within(I,W).
race(I,opponent,opponent,W) :- opponents(I,W).
race(I,hazard,hazard,W) :- within(I,W).

% U is the latest time that ties with T.
ties(I,T,W,T+F) :- time(I,_,_,T), race(I,_,_,W), frames(I,F), T*W/1000 < F.
ties(I,T,W,T+T*W/1000) :- time(I,_,_,T), race(I,_,_,W), frames(I,F), T*W/1000 >= F.

% Times count on frame by frame, which grounds far less than comparing every pair of them.
horizon(I,H) :- fair(I), H = #max { U : ties(I,_,_,U) }.
there_by(I,R,S,T) :- arrives(I,R,S,T).
there_by(I,R,S,T+1) :- there_by(I,R,S,T), horizon(I,H), T < H.

% The Nth quickest of some side sets the pace that every side's Nth must keep.
pace(I,R,1,U) :- arrives(I,R,_,T), race(I,R,_,W), ties(I,T,W,U).
pace(I,R,N,U) :- arrives(I,R,Q,T), race(I,R,_,W), ties(I,T,W,U), team(Q,A), rank(A,N), N > 1,
                 N <= #count { S : there_by(I,R,S,T), team(S,A) }.

% A side is first to a target unless a rival gets there sooner, or ties.
contested(I,S,C) :- time(I,S,C,T), within(I,W), ties(I,T,W,U), rival(S,R), time(I,R,C,V), V <= U.
first(I,K,A,C) :- kind(I,C,K), time(I,S,C,_), team(S,A), not contested(I,S,C).
even_share(I,K,N/M) :- population(I,K,N), K != cells, M = #count { A : side(A) }, M > 1.
owns(I,K,A,N) :- even_share(I,K,E), side(A), N = 1..E+1, N <= #count { C : first(I,K,A,C) }.

% Test
violated(I,Reason,S) :- pace(I,R,N,U), race(I,R,Reason,_), team(S,A), rank(A,N),
                        #count { Q : there_by(I,R,Q,U), team(Q,A) } < N.
violated(I,too_close,S) :- arrives(I,opponent,S,T), head_start(I,H), T < H.
violated(I,first,S) :- owns(I,K,A,N), team(S,A), side(B), not owns(I,K,B,N).
violated(I,first,S) :- owns(I,K,A,E+1), even_share(I,K,E), team(S,A).
violated(I,uneven,S) :- fair(I), team(S,A), rank(A,N), side(B), not rank(B,N).
violated(I,in_sight,S) :- sees(I,S,R), rival(S,R).

unjudged(I,target) :- fair(I), side(2), not kind(I,_,_).
unjudged(I,one_side) :- fair(I), not side(2).
