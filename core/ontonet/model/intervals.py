"""Conformal prediction intervals, from the errors made on held-out rows."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from ontonet.arrays import Floats
from ontonet.errors import InputError
from ontonet.untrusted import Strict

N_LEVELS = 100  # quantiles kept, closer together in the tails
ROWS_A_BIN = 150  # enough that one row's own error hardly moves the spread that it is measured in
MOST_BINS = 10

Number = Annotated[float, Field(ge=-1e150, le=1e150)]


class Intervals(Strict):
    """An error is the usual spread of errors at that prediction, times a draw from one distribution."""

    predictions: list[Number] = Field(min_length=1)  # rising
    spreads: list[Annotated[float, Field(gt=0, le=1e150)]]  # the mean absolute error at each of them
    levels: list[Annotated[float, Field(gt=0, lt=1)]] = Field(min_length=1)  # rising
    quantiles: list[Number]  # of (actual - predicted) / spread, at each level
    never_negative: bool

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.predictions) != len(self.spreads) or len(self.levels) != len(self.quantiles):
            raise ValueError("its lists differ in length")
        if any(values != sorted(values) for values in (self.predictions, self.levels, self.quantiles)):
            raise ValueError("its lists are out of order")
        return self

    @classmethod
    def fit(cls, actual: Floats, predicted: Floats, weights: Floats | None) -> Self:
        errors = actual - predicted
        n_bins = min(max(len(errors) // ROWS_A_BIN, 1), MOST_BINS)
        bins = np.array_split(np.argsort(predicted), n_bins)
        centres = np.array([np.median(predicted[rows]) for rows in bins])
        least = np.abs(errors).mean() / 100 or 1.0
        spreads = np.array([max(np.abs(errors[rows]).mean(), least) for rows in bins])
        errors /= np.interp(predicted, centres, spreads)
        order = np.argsort(errors)
        # A new row is as likely to fall in any of the n + 1 gaps between the n errors.
        shares = np.ones(len(errors)) if weights is None else weights[order] / weights.mean()
        levels = np.sort(np.cumsum(shares) + (1 - shares) / 2) / (len(errors) + 1)
        reach = np.log(len(errors))
        kept = np.unique((len(errors) / (1 + np.exp(np.linspace(reach, -reach, N_LEVELS)))).astype(int))
        return cls(
            predictions=centres.tolist(),
            spreads=spreads.tolist(),
            levels=levels[kept].tolist(),
            quantiles=errors[order[kept]].tolist(),
            never_negative=bool(actual.min() >= 0),
        )

    def around(self, predicted: Floats, coverage: float) -> tuple[Floats, Floats]:
        """Lower and upper bounds that miss as often on one side as on the other."""
        if not 0 < coverage < 1:
            raise InputError(f"coverage must lie between 0 and 1, such as 0.9; it is {coverage}.")
        most = 1 - 2 * max(self.levels[0], 1 - self.levels[-1])
        if coverage > most + 1e-9:
            raise InputError(
                f"coverage {coverage} needs more held-out rows than this model had. "
                f"The most that they support is {np.floor(max(most, 0) * 1e4) / 1e4}."
            )
        tails = np.interp([(1 - coverage) / 2, (1 + coverage) / 2], self.levels, self.quantiles)
        bounds = predicted + tails[:, None] * np.interp(predicted, self.predictions, self.spreads)
        lower, upper = bounds.clip(0) if self.never_negative else bounds
        return lower, upper
