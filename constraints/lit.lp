% Asks that each of `floors` is too bright for monsters to spawn on. It needs a light level of at
% least `least` from blocks, as daylight doesn't count.
%
%! requirement lit(floors: cells = ground in under(solid), least: whole = 1)
%! uses darkness(floors)
%! judges floors
%! says dark "is dark enough for monsters"

% Test
violated(I,dark,C) :- floors(I,C), dark(I,C).
