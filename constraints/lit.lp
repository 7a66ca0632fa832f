% No floor is dark enough for monsters: each has some light from a block, by day or by night.
%
%! requirement lit(floors: cells = ground in under(solid), least: whole = 1)
%! uses darkness(floors)
%! judges floors
%! says dark "is dark enough for monsters"

% Test
violated(I,dark,C) :- floors(I,C), dark(I,C).
