"""Fits to noiseless rows, where second-order steps in float64 reach what Adam cannot."""

from ontonet.training.exact.rounds import exactly, polished

__all__ = ["exactly", "polished"]
