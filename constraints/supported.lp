% Asks that no Minecraft block in `what` floats, and that blocks such as torches, ladders and sand
% have something to hold them.
%
%! requirement supported(what: cells = everywhere)
%! uses holds(what)
%! judges what
%! says floating "floats: nothing joins it to the ground"
%! says unheld "has nothing to hold it"

% Test
violated(I,floating,C) :- adrift(I,C).
violated(I,unheld,C) :- loose(I,C).
