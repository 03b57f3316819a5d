"""The extreme learning machine: random nodes, and output weights by least squares."""

from ontonet.training.elm.machine import Machines
from ontonet.training.elm.search import search

__all__ = ["Machines", "search"]
