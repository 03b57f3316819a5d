"""A model in its owner's terms: what its nodes say, what matters, and why a row gets its prediction.

Every result but `describe`'s is plain JSON data. None needs the training rows: see `insights`.
"""

from ontonet.explain.dependence import partial_dependence
from ontonet.explain.plane import borders
from ontonet.explain.shapley import contributions
from ontonet.explain.summary import describe, description, importances

__all__ = ["borders", "contributions", "describe", "description", "importances", "partial_dependence"]
