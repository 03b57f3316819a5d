"""The fitted network: plain immutable data, its evaluation and its JSON form."""

from ontonet.network.network import Network
from ontonet.network.node import Node

__all__ = ["Network", "Node"]
