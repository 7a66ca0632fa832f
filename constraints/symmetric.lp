% The game is exactly symmetric: tiles as far as movement goes, and entities by kind. With
% "any" or "ring", symmetries must take every side to every other.
%
%! requirement symmetric(by: text = "any", _players: cells = spawn)
%! uses asymmetry(_players)
%! says unmatched "has no exact copy"
%! says impossible "this level's shape or movement doesn't allow that symmetry"
%! says no_sides "there are no spawns to compare"
%! skips one_side "there is only one side"

% Test
violated(I,unmatched,C) :- odd_one(I,C).
violated(I,impossible,none) :- unsuited(I,_).

unjudged(I,no_sides) :- too_few_sides(I,0).
unjudged(I,one_side) :- too_few_sides(I,1).
