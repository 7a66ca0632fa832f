% Measures the widest jump that a player needs to get everywhere that can be reached from `from`,
% and back. The width is the number of columns flown over.
%
%! measure widest_jump(from: cells = spawn): whole
%! early
%! uses jumps, starts(from)
%! judges from
%! says too_wide "a place that needs too wide a jump, there or back"
%! says too_easy "no jump that wide is needed"
%! says from "has nowhere to stand"

% Define: where a player gets, there and back, with jumps up to each width that matters.
width(I,any) :- widest_jump(I).
width(I,H) :- high(I,H).
width(I,L-1) :- low(I,L), L > 0.
step(W,L,M) :- width(_,W), jump(L,M,G), G <= W.

gets(I,W,(there;back),L) :- width(I,W), start(I,_,L).
gets(I,W,there,M) :- gets(I,W,there,L), step(W,L,M).
gets(I,W,back,L) :- gets(I,W,back,M), step(W,L,M).
missed(I,W,L) :- gets(I,any,there,L), gets(I,any,Way,L), width(I,W), not gets(I,W,Way,L).

% Test
violated(I,too_wide,ledge(L)) :- high(I,H), missed(I,H,L).
violated(I,too_easy,none) :- low(I,L), L > 0, start(I,_,_), not missed(I,L-1,_).

unjudged(I,from) :- widest_jump(I), not start(I,_,_).
