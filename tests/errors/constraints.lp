#script (python)  %% `#script` is not allowed ... runs no code

#include "other.lp".  %% `#include` is not allowed

%* hidden *% #include <incmode>.  %% `#include` is not allowed

violated(I,bad,@secret()) :- mine(I).  %% `@` is not allowed

#minimize { 1,C : what(_,C) }.  %% use `prefer`

:~ what(_,C). [1,C]  %% use `prefer`

#heuristic what(I,C). [1,true]  %% use `prefer`

violated(I,bad,C) :- wat(I,C).  %% nothing gives or derives `wat` ... did you mean `what`?

violated(I,bad,C) :- what(I,C), has(C,deadly).  %% add the line: %! uses tiles

violated(I,bad,C) :- what(C), mine(I).  %% `what` takes 2 arguments, not 1

violated(bad,C) :- what(_,C).  %% violated(I, Reason, Where)

what(I,3) :- mine(I).  %% a fact that levelc gives

ok(C) :- what(_,C).  %% never derives `violated`

ok(1).
violated(I,bad,C) :- mine(I), not ok(C).  %% nothing gives `C` a value

violated(I,bad,none) :- mine(I), (.  %% syntax error

violated(I,bad,none) :- mine(I)  %% doesn't end with a full stop

violated(I,bad,9999999999) :- mine(I).  %% integers stop at

%! requirement other  %% must declare `mine`

%! requirement mine(what: cell)  %% did you mean `cells`?

%! uses tile  %% did you mean `tiles`?

%! uses times(what)  %% takes 2 arguments

violated(C,bad,I) :- what(I,C).  %% must be the instance

violated(I,bad,C) :- what(I,C), has(C,soild).  %% no trait `soild` ... did you mean `solid`?
%! uses tiles

violated(I,bad,C) :- what(I,C), C > limit.  %% `limit` is not a number

violated(I,bad,C) :- what(I,C), C > 0.5.  %% numbers here are whole

// a comment  %% comments start with %

near(I,C) :- what(I,C), C < 3  %% doesn't end with a full stop
violated(I,bad,C) :- near(I,C).

%! heuristic out_of_site(what, what)  %% unknown heuristic `out_of_site` ... did you mean `out_of_sight`?

%! heuristic 3  %% unknown heuristic `3` ... choose from: fairness

%! heuristic out_of_sight(what)  %% `out_of_sight` needs its `to`

%! heuristic out_of_sight(what, what, what)  %% too many arguments

%! heuristic out_of_sight(what, too = what)  %% no argument called `too` ... did you mean `to`?

%! heuristic out_of_sight(what, wat)  %% `to` needs the name of one of this file's `cells` arguments ... did you mean `what`?

%! heuristic out_of_sight(what, spawn or goal)  %% declare `_to: cells = ...`

%! heuristic fairness(what, what, what)  %% `within` needs the name of one of this file's `share` arguments

%! heuristic distance(what, what)  %% needs bounds of type `thousandths`

%! heuristic way_there(what)
%! heuristic way_out(what)  %% only one `heuristic`
