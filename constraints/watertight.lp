% Asks that no water or lava in `what` can flow out sideways or down, even from a waterlogged
% block.
%
%! requirement watertight(what: cells = everywhere)
%! uses spills(what)
%! judges what
%! says leaking "can flow out"

% Test
violated(I,leaking,C) :- spill(I,C).
