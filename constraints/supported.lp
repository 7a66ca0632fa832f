% No selected block floats, and each that the game would drop has something to hold it.
%
%! requirement supported(what: cells = everywhere)
%! uses holds(what)
%! judges what
%! says floating "floats: nothing joins it to the ground"
%! says unheld "has nothing to hold it"

% Test
violated(I,floating,C) :- adrift(I,C).
violated(I,unheld,C) :- loose(I,C).
