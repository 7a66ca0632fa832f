% Measures the widest jump that a player needs to get everywhere that can be reached from `from`,
% and back. The width is the number of columns flown over. A lower bound holds however well the
% player plays.
%
%! measure widest_jump(from: cells = spawn): whole
%! early
%! uses jumps, starts(from), narrow_jumps(from)
%! judges from
%! says too_wide "a place that needs too wide a jump, there or back"
%! says too_easy "no jump that wide is needed"
%! says unproved "narrower jumps may do: the search couldn't rule it out"
%! says from "has nowhere safe to stand"

% Define: where a player gets, there and back, with jumps up to each width that matters.
width(I,any) :- widest_jump(I).
width(I,H) :- high(I,H).
width(I,L-1) :- low(I,L), L > 0.
step(W,L,M) :- width(_,W), jump(L,M,G), G <= W.

gets(I,W,(there;back),L) :- width(I,W), start(I,_,L).
gets(I,W,there,M) :- gets(I,W,there,L), step(W,L,M).
gets(I,W,back,L) :- gets(I,W,back,M), step(W,L,M).
missed(I,W,L) :- gets(I,any,there,L), gets(I,any,Way,L), width(I,W), not gets(I,W,Way,L).

% The same for an expert who makes only jumps that are too narrow, and can steer from the start.
swept(I) :- hop(I,_,_).
leap(I,L,M) :- hop(I,L,M).
leap(I,L,M) :- swept(I), low(I,N), step(N-1,L,M).
may_get(I,Way,L) :- low(I,N), gets(I,N-1,Way,L).
may_get(I,there,L) :- from(I,C), hop(I,C,L).
may_get(I,there,M) :- may_get(I,there,L), leap(I,L,M).
may_get(I,back,L) :- may_get(I,back,M), leap(I,L,M).
needed(I) :- low(I,_), gets(I,any,there,L), gets(I,any,Way,L), not may_get(I,Way,L), not unswept(I).

% Test
violated(I,too_wide,ledge(L)) :- high(I,H), missed(I,H,L).
violated(I,too_easy,none) :- low(I,L), L > 0, start(I,_,_), not missed(I,L-1,_).
violated(I,unproved,none) :- low(I,L), missed(I,L-1,_), not needed(I).

unjudged(I,from) :- widest_jump(I), not start(I,_,_).
