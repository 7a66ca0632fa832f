% Measures the widest jump that any player in `from` needs to get everywhere that they can, and
% back. The width is the number of columns flown over. A lower bound holds however well the
% player plays. An upper bound fails if only tight inputs get to a goal or a power-up.
%
%! measure widest_jump(from: cells = spawn, _prizes: cells = goal or powerup): whole
%! early
%! uses jumps, starts(from), narrow_jumps(from), tight_ways(from, _prizes)
%! judges from
%! says too_wide "a place whose only known way, there or back, has too wide a jump"
%! says too_tight "may need a jump that is too wide or too tight for careful play"
%! says too_easy "no jump that wide is needed"
%! says unproved "narrower jumps may do: the search couldn't rule it out"
%! says from "has nowhere safe to stand"

% Define: where the player from S gets, there and back, with jumps up to each width that matters.
width(I,any) :- widest_jump(I).
width(I,H) :- high(I,H).
width(I,L-1) :- low(I,L), L > 0.
step(W,L,M) :- width(_,W), jump(L,M,G), G <= W.

gets(I,S,W,(there;back),L) :- width(I,W), start(I,S,L).
gets(I,S,W,there,M) :- gets(I,S,W,there,L), step(W,L,M).
gets(I,S,W,back,L) :- gets(I,S,W,back,M), step(W,L,M).
wanted(I,S,Way,L) :- gets(I,S,any,there,L), gets(I,S,any,Way,L).
missed(I,W,L) :- wanted(I,S,Way,L), width(I,W), not gets(I,S,W,Way,L).

% The same for an expert who makes only jumps that are too narrow, and can steer from the start.
swept(I) :- hop(I,_,_).
leap(I,L,M) :- hop(I,L,M).
leap(I,L,M) :- swept(I), low(I,N), step(N-1,L,M).
may_get(I,S,Way,L) :- low(I,N), gets(I,S,N-1,Way,L).
may_get(I,S,there,L) :- from(I,S), hop(I,S,L).
may_get(I,S,there,M) :- may_get(I,S,there,L), leap(I,L,M).
may_get(I,S,back,L) :- may_get(I,S,back,M), leap(I,L,M).
needed(I) :- low(I,_), wanted(I,S,Way,L), not may_get(I,S,Way,L), not unswept(I).

% Test
violated(I,too_wide,ledge(L)) :- high(I,H), missed(I,H,L).
violated(I,too_tight,C) :- tight_way(I,C).
violated(I,too_easy,none) :- low(I,L), L > 0, start(I,_,_), not missed(I,L-1,_).
violated(I,unproved,none) :- low(I,L), missed(I,L-1,_), not needed(I).

unjudged(I,from) :- widest_jump(I), not start(I,_,_).
