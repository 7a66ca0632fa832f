"""Graph searches, against scipy's."""

import numpy as np
import pytest
from scipy.sparse import csgraph, csr_matrix

from levelc.algorithms import graphs
from levelc.algorithms.graphs import NEVER, Dijkstra, WeightedGraph

COUNT = 30


def random_graph(seed, cheapest=1):
    dice = np.random.default_rng(seed)
    source, target = np.nonzero(dice.random((COUNT, COUNT)) < 0.02 * seed)
    cost = dice.integers(cheapest, cheapest + 4, len(source))
    return source, target, cost, csr_matrix((cost, (source, target)), (COUNT, COUNT))


def exits_of(source, target):
    return {node: set(target[source == node].tolist()) for node in range(COUNT)}


@pytest.mark.parametrize("cheapest", [0, 1, 5])
@pytest.mark.parametrize("seed", range(8))
def test_shortest_paths(seed, cheapest, monkeypatch):
    monkeypatch.setattr(graphs, "_NODES_AT_ONCE", 7 * COUNT)
    source, target, cost, matrix = random_graph(seed, cheapest)
    expected = np.minimum(csgraph.dijkstra(matrix), NEVER)
    weighted = WeightedGraph(COUNT, source, target, cost)
    assert (weighted.all_pairs == expected).all()
    assert (weighted.costs_from(list(range(COUNT))) == expected).all()

    def exits(node):
        return [(target[edge], cost[edge], edge) for edge in np.flatnonzero(source == node)]

    for start in range(0, COUNT, 7):
        paths = Dijkstra({start: 0}).finished(exits)
        assert [paths.costs.get(node, NEVER) for node in range(COUNT)] == expected[start].tolist()
        for node, total in paths.costs.items():
            assert sum(cost[edge] for _, edge, _ in paths.back_from(node)) == total
        if cheapest:  # Both ways of searching break ties alike.
            edges = [paths.arrivals.get(node, (0, -1))[1] for node in range(COUNT)]
            assert weighted.arrivals(expected[start]).tolist() == edges


@pytest.mark.parametrize("seed", range(12))
def test_sinks_are_one_node_of_each_component_with_no_way_out(seed):
    source, target = np.nonzero(np.random.default_rng(seed).random((COUNT, COUNT)) < 0.05)
    matrix = csr_matrix((np.ones(len(source)), (source, target)), (COUNT, COUNT))
    _, component = csgraph.connected_components(matrix, connection="strong")
    left = component[source[component[source] != component[target]]]
    found = graphs.sinks(range(COUNT), lambda node: set(target[source == node].tolist()))
    assert sorted(component[found]) == sorted({*component} - {*left})


@pytest.mark.parametrize("seed", range(12))
def test_floods_pieces_and_flows(seed):
    source, target, _, matrix = random_graph(seed)
    exits = exits_of(source, target)
    assert set(graphs.flood(0, exits.get)) == set(csgraph.breadth_first_order(matrix, 0)[0])
    _, piece = csgraph.connected_components(matrix, directed=False)
    lowest = (piece[:, None] == piece).argmax(axis=1)
    assert (graphs.components(COUNT, source, target) == lowest).all()
    one_way = np.array([s not in exits[t] for s, t in zip(source, target, strict=True)], bool)
    source, target = source[one_way], target[one_way]
    capacities = csr_matrix((np.ones(len(source), np.int32), (source, target)), (COUNT, COUNT))
    most = csgraph.maximum_flow(capacities, 0, 1).flow_value
    assert graphs.disjoint_paths(exits_of(source, target), 0, 1, COUNT) == most
