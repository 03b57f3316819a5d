"""Python callers give the target, weights and groups beside their table; a fit wants them in it."""

from typing import Any

import numpy as np

from ontonet.errors import InputError
from ontonet.tables import Table


def joined(table: Table, values: Any, argument: str, name: str, *, rename: bool = False) -> tuple[Table, str]:
    """The table with one more column, and its name: a series' own, unless `rename` or it is taken."""
    if len(getattr(values, "columns", ())) == 1:
        values = values[values.columns[0]]
    if hasattr(values, "to_frame"):
        name = values.name if isinstance(values.name, str) and values.name and not rename else name
    else:
        # As objects, numbers beside words stay numbers, and integers beside gaps stay integers.
        values = np.asarray(values, None if isinstance(getattr(values, "dtype", None), np.dtype) else object)
        if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
            raise InputError(
                f"{argument} should be a 1d array, one value a row, but has shape {values.shape}."
            )
        if values.ndim == 2:
            from sklearn.utils import column_or_1d

            values = column_or_1d(values, warn=True, input_name=argument)
    if len(values) != table.n_rows:
        raise InputError(f"{argument} has {len(values):,} values, but the table has {table.n_rows:,} rows.")
    while name in table:
        name += "_"
    return table.with_column(name, values), name
