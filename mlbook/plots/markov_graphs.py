"""Graphviz drawings of chains: which variable depends on which, and which state leads to which."""

from collections.abc import Sequence
from typing import Any

import graphviz
import numpy as np

from mlbook.plots.graphs import as_label, new_graph
from mlbook.plots.style import GREY, class_colour, tint

OBSERVED = tint(GREY, 0.35)


def _variable(
    graph: graphviz.Digraph, node: str, symbol: str, n: int, at: tuple[float, float]
) -> None:
    """A circle pinned to the spot `at`, in inches. An x is observed, and so shaded."""
    graph.node(
        node,
        f"<<i>{symbol}</i><sub>{n}</sub>>",
        shape="circle",
        fixedsize="true",
        width="0.48",
        fontsize="13",
        pos=f"{at[0]},{at[1]}!",
        fillcolor=OBSERVED if symbol == "x" else "white",
    )


def chain_graphs(orders: Sequence[int], steps: int = 5) -> graphviz.Digraph:
    """The graphical model of a Markov chain, for each order."""
    graph = new_graph(layout="neato", splines="true")
    for row, order in enumerate(orders):
        graph.node(f"title{row}", f"order {order}", shape="plain", pos=f"-1,{-row}!")
        for n in range(steps):
            _variable(graph, f"x{row}_{n}", "x", n + 1, (1.1 * n, -row))
            for back in range(1, min(order, n) + 1):
                side = {} if back == 1 else dict.fromkeys(("tailport", "headport"), "ns"[n % 2])
                graph.edge(f"x{row}_{n - back}", f"x{row}_{n}", **side)
    return graph


def state_space_graph(steps: int = 5) -> graphviz.Digraph:
    graph = new_graph(layout="neato")
    for n in range(steps):
        _variable(graph, f"z{n}", "z", n + 1, (1.1 * n, 0.95))
        _variable(graph, f"x{n}", "x", n + 1, (1.1 * n, 0))
        graph.edge(f"z{n}", f"x{n}")
        if n > 0:
            graph.edge(f"z{n - 1}", f"z{n}")
    return graph


def transition_diagram(A: Any, names: Sequence[str]) -> graphviz.Digraph:
    """A node for each state, and an arrow for each move that can happen, thicker if likelier."""
    graph = new_graph(rankdir="LR", ranksep="0.7", nodesep="0.3")
    for k, name in enumerate(names):
        fill = tint(class_colour(k), 0.25)
        graph.node(f"s{k}", as_label(name), shape="box", style="filled,rounded", fillcolor=fill)
    for (j, k), p in np.ndenumerate(np.asarray(A)):
        if p > 0:
            width = f"{0.7 + 2 * p:.1f}"
            graph.edge(
                f"s{j}",
                f"s{k}",
                f" {p:.2g} " if p < 0.01 else f" {round(p, 2):g} ",
                penwidth=width,
                color=class_colour(j),
            )
    return graph
