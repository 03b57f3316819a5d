"""Tables: reading files and frames, telling kinds of column apart, and encoding them for a network."""

from ontonet.tables.cells import Label, level_of
from ontonet.tables.column import Column
from ontonet.tables.encoder import Encoded, Encoder
from ontonet.tables.inputs import Codes, Cycle, Indicator, Input, Missing, Number, Source
from ontonet.tables.kinds import KINDS, Kind
from ontonet.tables.profile import describe
from ontonet.tables.table import Table
from ontonet.tables.writing import csv_chunks

__all__ = [
    "KINDS",
    "Codes",
    "Column",
    "Cycle",
    "Encoded",
    "Encoder",
    "Indicator",
    "Input",
    "Kind",
    "Label",
    "Missing",
    "Number",
    "Source",
    "Table",
    "csv_chunks",
    "describe",
    "level_of",
]
