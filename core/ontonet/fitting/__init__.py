"""From a table to a model: the one path that the estimators, the command line and the workers share."""

from ontonet.fitting.fit import fit_table
from ontonet.fitting.preparing import check

__all__ = ["check", "fit_table"]
