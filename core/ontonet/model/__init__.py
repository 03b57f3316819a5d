"""A fitted model: predicting with it, and its file. Nothing here imports scikit-learn or numba."""

from ontonet.model.model import Model, load
from ontonet.model.path import SizePath
from ontonet.model.prediction import LARGEST_EXPONENT, Prediction
from ontonet.model.report import Report

__all__ = ["LARGEST_EXPONENT", "Model", "Prediction", "Report", "SizePath", "load"]
