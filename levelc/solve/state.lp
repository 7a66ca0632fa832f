% Getting around in a level with state. solve/state_facts.py gives the facts.
%
% A situation (L,V) is a ledge and an inventory (X,B): X numbers the values of the states,
% and B has a bit for each door or pickup that is used up. `_may` facts hold if any of the
% solver's choices allows them, so the situations are worked out once, while grounding.

_situation(L,(X,0)) :- _seed(L), _initially(X).
_held(V) :- _situation(_,V).
_passes((X,B),G) :- _held((X,B)), _allows(G,X), _doors(G,Mask,Open), B & Mask = Open.
_becomes((X,B),E,Bit,(Y,B ? Bit)) :- _held((X,B)), _thing(E,Bit), B & Bit = 0, _effect(E,X,Y).

_situation(M,V) :- _situation(L,V), _may_link(L,M,G), _passes(V,G).
_situation(M,W) :- _situation(L,V), _may_use(L,M,G,E,Bit), _passes(V,G), _becomes(V,E,Bit,W).

% Where a body could be knocked to, through what is open.
_around(P,V) :- _situation(L,V), _inside(L,P).
_around(Q,V) :- _around(P,V), _opening(P,Q), _may_pocket(Q,G), _passes(V,G).
_situation(M,V) :- _around(P,V), _inside(M,P), _may_ledge(M,G), _passes(V,G).

ledge((L,V)) :- _situation(L,V), _ledge(L,G), _passes(V,G).
link((L,V),(M,V)) :- _situation(L,V), _link(L,M,G), _passes(V,G).
link((L,V),(M,W)) :- _situation(L,V), _use(L,M,G,E,Bit), _passes(V,G), _becomes(V,E,Bit,W).
stands((L,V),L) :- _situation(L,V).

drift((L,V),pocket((P,V))) :- ledge((L,V)), _inside(L,P).
drift(pocket((P,V)),pocket((Q,V))) :- _around(P,V), _opening(P,Q), _pocket(Q,G), _passes(V,G).
drift(pocket((P,V)),(M,V)) :- ledge((M,V)), _inside(M,P).
