% Asks that the map is exactly symmetric, so that by default every team or lone player has the
% same start. Pass `by` to name one symmetry, such as `"mirror"` or `"ring"`. Scenery is
% ignored, and so are the properties of entities other than devices.
%
% Tiles are compared as far as movement goes, and entities by kind. Only with "any" or "ring"
% must symmetries take every side to every other.
%
%! requirement symmetric(by: text = "any", _players: cells = spawn)
%! uses asymmetry(_players)
%! heuristic symmetry(by)
%! says unmatched "has no exact copy"
%! says impossible "this level's shape or movement doesn't allow that symmetry"
%! says no_sides "there are no spawns to compare"
%! skips one_side "there is only one side"

% Test
violated(I,unmatched,C) :- odd_one(I,C).
violated(I,impossible,none) :- unsuited(I,_).

unjudged(I,no_sides) :- too_few_sides(I,0).
unjudged(I,one_side) :- too_few_sides(I,1).
