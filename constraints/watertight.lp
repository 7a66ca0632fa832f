% No selected water or lava, even in a waterlogged block, can flow out sideways or down.
%
%! requirement watertight(what: cells = everywhere)
%! uses spills(what)
%! judges what
%! says leaking "can flow out"

% Test
violated(I,leaking,C) :- spill(I,C).
