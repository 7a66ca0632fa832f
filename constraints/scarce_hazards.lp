% Asks that hazards are rare and come in short runs. They may take up the share `most` of the
% floor, with at most `run` in a row.
%
%! requirement scarce_hazards(
%!     most: share = 15%,
%!     run: whole = 4,
%!     hazard: cells = deadly,
%!     floor: cells = ground or hazard)
%! uses tally(hazard, floor), rows(hazard)
%! judges floor
%! says too_many "too much of the floor is a hazard"
%! says too_long "too many hazards in a row"

% Define
streak(I,C,1) :- hazard(I,C).
streak(I,D,N+1) :- streak(I,C,N), next(I,C,D), hazard(I,D), run(I,R), N <= R.

% Test
violated(I,too_many,none) :- most(I,M),
    #sum { 1000*N,part,G : part(I,G,N); -M*N,whole,G : whole(I,G,N) } > 0.
violated(I,too_long,C) :- streak(I,C,N), run(I,R), N > R.
