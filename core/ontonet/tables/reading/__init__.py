"""The one reader: any supported file, as people really save it, to a table."""

from ontonet.tables.reading.files import read_table
from ontonet.tables.reading.options import LimitError, Limits, ReadOptions

__all__ = ["LimitError", "Limits", "ReadOptions", "read_table"]
