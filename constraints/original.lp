% Asks that the level is no copy of any of `samples`, which are blocks, or of their mirror images.
% No run of more than `columns` columns may match a run in a sample, and no more than the `share`
% of its solid cells `among` some may be solid in one sample too.
% Pass 0 or 100% to leave either out.
%
% Tiles are compared by how they play. Entities and scenery don't count.
%
%! requirement original(samples: blocks, columns: whole = 20, share: share = 50%,
%!     among: cells = everywhere,
%!     _solid_cells: cells = if columns > 0 then everywhere else solid and among)
%! uses likeness(among)
%! heuristic unlikeness(samples, columns, share, among)
%! judges _solid_cells
%! skips no_limit "both of its limits are left out"
%! says columns "starts a run of columns that is copied from a sample"
%! says share "too many of the solid cells are where a sample has them"

% Test
violated(I,columns,C) :- copied(I,columns,C).
violated(I,share,none) :- copied(I,share,_).

unjudged(I,no_limit) :- columns(I,0), share(I,S), S >= 1000.
