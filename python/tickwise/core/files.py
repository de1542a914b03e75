"""Reads and writes text tables as people and spreadsheets keep them."""

from __future__ import annotations

import csv
import functools
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from tickwise.core.errors import InputError, located
from tickwise.core.tables import Aliases, Heading, find_headings

if TYPE_CHECKING:
    import pandas as pd

FilePath = str | os.PathLike[str]

MAX_FILE_BYTES = 2**30
_MAX_TITLE_LINES = 50
_SEPARATORS = (",", ";", "\t", "|", " ")
_LINE = re.compile("^.*", re.MULTILINE)
_FILLER = ' \t,;|"\xa0\x1a'
_NO_DATA = re.compile(rf"\n(?:#[^\n]*|[{_FILLER}]*)(?![^\n])")  # a comment or an empty row
_DECIMAL_COMMA = re.compile(r"\b0,\d|\d,(?!\d{3}\b)\d")  # one that cannot separate thousands


class NoHeaderError(InputError):
    """No line of a file has the headings that were looked for."""


@dataclass(frozen=True)
class TextFile:
    """Text from a file, starting at its line `first_number`."""

    name: str
    text: str
    first_number: int = 1

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that hold anything, with their numbers."""
        for number, line in enumerate(_LINE.finditer(self.text), self.first_number):
            if line[0].strip(_FILLER):
                yield number, line[0]

    def place(self, number: int) -> str:
        return f"{self.name}, line {number}"


def require_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a path must be text or a Path, got a {type(path).__name__}")


def read_text(path: FilePath) -> TextFile:
    require_path(path)
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            too_large = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
            text = "" if too_large else file.read(MAX_FILE_BYTES + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path}: it is not UTF-8 text; save it again as UTF-8") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from None
    if too_large or len(text) > MAX_FILE_BYTES:
        raise InputError(f"{path}: it is larger than the limit of 1 GiB")
    if not text.strip():
        raise InputError(f"{path}: it is empty")
    return TextFile(str(path), text)


def read_table(
    file: TextFile, aliases: Aliases, required: tuple[str, ...], *, as_typed: Iterable[str] = ()
) -> tuple[pd.DataFrame, Callable[[int], str]]:
    """The table under the first line with the required headings, and a function to name a row.

    The columns in `as_typed` stay text, even where they look like numbers.
    """
    import pandas as pd

    header_number, separator, labels = _find_header(file, aliases, required)
    below = "".join(file.text.split("\n", header_number)[header_number:])
    text = _NO_DATA.sub("", "\n" + below)[1:]

    @functools.cache
    def row_numbers() -> list[int]:
        lines = TextFile(file.name, below, header_number + 1).lines()
        return [number for number, line in lines if not line.startswith("#")] or [header_number]

    def place(row: int) -> str:
        return file.place(row_numbers()[min(row, len(row_numbers()) - 1)])

    def too_many_values(row: int) -> InputError:
        return InputError(f"{place(row)}: it has more values than the {len(labels)} headings")

    decimal = "," if separator != "," and "," in text and _DECIMAL_COMMA.search(text) else "."

    kept = [labels.index(find_headings(labels, aliases)[name].label) for name in as_typed]

    def parse(as_text: list[int]) -> pd.DataFrame:
        # One column more than the header has, to catch rows that are too long.
        return pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if separator == " " else separator,
            decimal=decimal,
            header=None,
            names=range(len(labels) + 1),
            dtype=dict.fromkeys([*as_text, *kept], str),
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )

    try:
        frame = parse([])
        doubtful = [i for i in range(len(labels)) if _is_whole_as_float(frame[i])]
        if doubtful and re.search(re.escape(decimal) + r"000(?![\deE])", text):
            frame = parse(doubtful)  # keeps "2.000" as typed, for the caller to judge
    except pd.errors.ParserError as error:
        found = re.search(r"in line (\d+)", str(error))
        if found is None:
            raise InputError(f"{file.name}: a quotation mark is never closed") from None
        raise too_many_values(int(found[1]) - 1) from None
    if not isinstance(frame.index, pd.RangeIndex):
        raise too_many_values(0)
    frame, extra = frame.iloc[:, :-1], frame.iloc[:, -1].notna().to_numpy()
    if extra.any():
        raise too_many_values(int(extra.argmax()))
    frame.columns = pd.Index(labels)
    return frame.loc[:, frame.columns != ""], place


def _is_whole_as_float(column: pd.Series[float]) -> bool:
    return column.dtype.kind == "f" and bool((column % 1 == 0).all())


def _find_header(
    file: TextFile, aliases: Aliases, required: tuple[str, ...]
) -> tuple[int, str, list[str]]:
    best: dict[str, Heading] = {}
    for number, line in islice(file.lines(), _MAX_TITLE_LINES):
        for separator in _SEPARATORS:
            fields = csv.reader(
                [line[:10_000].lstrip("#").strip(" ")], delimiter=separator, skipinitialspace=True
            )
            labels = [label.strip() for label in next(fields, [])]
            with located(file.place(number)):
                found = find_headings(labels, aliases)
            if all(name in found for name in required):
                return number, separator, labels
            best = max(best, found, key=len)
    lacking = ", ".join(name for name in required if name not in best)
    raise NoHeaderError(
        f"{file.name}: no header line has the columns {', '.join(required)}"
        + (f"; the nearest lacks {lacking}" if best else "")
    )


def write_csv(table: pd.DataFrame, path: FilePath, *, index: bool = False) -> None:
    """Save a table. Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def defuse(cell: object) -> object:
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_formula else cell

    safe = table.apply(lambda column: column if column.dtype.kind in "iufb" else column.map(defuse))
    safe.rename(columns=defuse).to_csv(path, index=index)
