"""What the caller can say about a file, and how large a file may be."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from mmap import mmap
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, field_validator

from ontonet.errors import InputError
from ontonet.tables.kinds import Kind

Content: TypeAlias = bytes | mmap  # a large file is mapped, which saves copying it
LARGE = 1 << 20  # bytes; the dialect and encoding of a larger file are judged from a sample of this size
SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}


class ReadOptions(BaseModel):
    """Overrides for the reader's guesses. Whatever is left out is guessed."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    separator: str | None = Field(None, description="One character, or comma, semicolon, tab, pipe or space.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    encoding: str | None = Field(None, description="The text encoding, such as utf-8 or cp1251.")
    header: bool | None = Field(None, description="Whether the first row holds the column names.")
    skip_rows: int | None = Field(None, ge=0, description="How many lines stand above the table.")
    sheet: str | int | None = Field(None, description="A sheet's name, or its position counted from 1.")
    missing: tuple[str, ...] = Field((), description="Further values that mean a gap, such as -999.")
    day_first: bool | None = Field(None, description="Whether 01/02/2024 is the first of February.")
    kinds: dict[str, Kind] = Field({}, description="Kinds by column name, in place of the guessed ones.")

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str | None) -> str | None:
        if separator is None:
            return None
        separator = (SEPARATORS | {"\\t": "\t"}).get(separator, separator)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise ValueError(
                f"must be one ASCII character other than a quote, or one of {', '.join(SEPARATORS)}"
            )
        return separator


class LimitError(InputError):
    """A file that is larger than the limits allow."""


@dataclass(frozen=True)
class Limits:
    max_rows: int = sys.maxsize
    max_columns: int = sys.maxsize
    max_bytes: int = sys.maxsize - 1  # after decompression

    def check_bytes(self, n_bytes: int) -> None:
        if n_bytes > self.max_bytes:
            raise LimitError(f"Unpacked, the file is larger than the limit of {self.max_bytes:,} bytes.")

    def check_shape(self, n_rows: int, n_columns: int) -> None:
        if n_rows > self.max_rows:
            raise LimitError(f"The table has more rows than the limit of {self.max_rows:,}.")
        if n_columns > self.max_columns:
            raise LimitError(f"The table has {n_columns:,} columns; the limit is {self.max_columns:,}.")
        # A sparse or packed format may not hold more cells than the largest allowed CSV file could.
        self.check_bytes(2 * n_rows * n_columns)


@dataclass(frozen=True)
class Request:
    """One reading of one file: what was asked, and what there is to report."""

    options: ReadOptions
    limits: Limits
    expected: Mapping[str, Kind] | None
    format: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def keeps_text(self, name: str) -> bool:
        """Whether this column's cells must stay as they are written."""
        if self.expected is not None:
            return self.expected.get(name) not in ("numeric", "date")
        return self.options.kinds.get(name) in ("categorical", "text", "id")
