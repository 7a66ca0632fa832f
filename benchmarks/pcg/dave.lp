% Dave can touch every prize, and can fetch a key and then get to an exit. He moves cell by cell:
% a step sideways, and then a step up or down. A jump rises for two turns and hangs for one.
% With `rise = 1`, only its lower half may be needed.
%
%! requirement dave(from: cells = spawn, keys: cells, exits: cells = goal, prizes: cells = powerup,
%!     rise: whole = 2)
%! uses grid, tiles
%! judges from, keys, exits
%! says stuck "can't be got to with the key"
%! says missed "can't be touched"

% Define
open(X,Y) :- position(C,X,Y,_), not has(C,solid).
safe(X,Y,C) :- position(C,X,Y,_), not has(C,deadly).

% The last two terms are the turns that are left of a jump, and whether he has the key.
at(I,X,Y,0,0) :- from(I,C), position(C,X,Y,_).
stepped(I,X+D,Y,A,K) :- at(I,X,Y,A,K), D = -1..1, open(X+D,Y).
stepped(I,X,Y,R+1,K) :- at(I,X,Y,_,K), rise(I,R), not open(X,Y-1), open(X,Y+1).
moved(I,X,Y+1,A-1,K) :- stepped(I,X,Y,A,K), A > 1, open(X,Y+1).
moved(I,X,Y,1,K) :- stepped(I,X,Y,A,K), A > 1, not open(X,Y+1).
moved(I,X,Y,0,K) :- stepped(I,X,Y,1,K).
moved(I,X,Y-1,0,K) :- stepped(I,X,Y,0,K), open(X,Y-1).
moved(I,X,Y,0,K) :- stepped(I,X,Y,0,K), not open(X,Y-1).
at(I,X,Y,A,K) :- moved(I,X,Y,A,K), safe(X,Y,C), not keys(I,C).
at(I,X,Y,A,1) :- moved(I,X,Y,A,_), safe(X,Y,C), keys(I,C).
touched(I,C,K) :- at(I,X,Y,_,K), position(C,X,Y,_).

% Test
violated(I,stuck,C) :- exits(I,C), not touched(I,C,1).
violated(I,missed,C) :- prizes(I,C), not touched(I,C,_).
