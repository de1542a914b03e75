"""Reads flow lists: CSV, and the connection matrices of htsim."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import zip_longest
from typing import TYPE_CHECKING

from tickwise.core.arguments import seconds, whole
from tickwise.core.errors import InputError, located
from tickwise.core.files import FilePath, TextFile, read_table, read_text
from tickwise.net.flow_table import COLUMNS, REQUIRED, flow_table

if TYPE_CHECKING:
    import pandas as pd

_STARTS_AS_MATRIX = re.compile(r"\s*(nodes|connections)[ \t]+\d+\s*\n", re.IGNORECASE)
_CONNECTION = re.compile(r"\s*(\d{1,9})\s*->\s*(\d{1,9})\b(.*)")


def read_flows(path: FilePath, *, start_unit: str | None = None) -> pd.DataFrame:
    """Read a CSV file with the columns source, destination, size and start, or an htsim `.cm`.

    `start_unit`, such as "us", is the unit of start times that have none. For CSV it defaults to
    seconds. A `.cm` file needs it unless every start is 0, since htsim's own readers disagree.
    """
    if start_unit is not None:
        seconds(f"1 {start_unit}", "start_unit")
    file = read_text(path)
    if _STARTS_AS_MATRIX.match(file.text) or file.name.lower().endswith(".cm"):
        table, place = _read_matrix(file, start_unit)
    else:
        table, place = read_table(file, COLUMNS, REQUIRED)
    return flow_table(table, name=file.name, place=place, start_unit=start_unit)


def _read_matrix(
    file: TextFile, start_unit: str | None
) -> tuple[pd.DataFrame, Callable[[int], str]]:
    import pandas as pd

    counts: dict[str, int] = {}
    flows = []
    numbers = []
    with located(lambda: file.place(line_number)):
        for line_number, line in file.lines():
            text = line.partition("#")[0].lower()
            if connection := _CONNECTION.match(text):
                flows.append(_read_connection(connection, counts.get("nodes"), start_unit))
                numbers.append(line_number)
            elif text.strip():
                counts.update([_read_count(text)])
    if counts.get("connections", len(flows)) != len(flows):
        raise InputError(
            f"{file.name}: it announces {counts['connections']} connections but has {len(flows)}"
        )
    table = pd.DataFrame(flows, columns=None if flows else list(COLUMNS))
    return table, lambda row: file.place(numbers[row])


def _read_count(text: str) -> tuple[str, int]:
    name, *values = text.split()
    if name in ("trigger", "triggers", "failure", "failures"):
        if values != ["0"]:
            raise InputError(f"{name.rstrip('s')}s are not modelled")
    elif name not in ("nodes", "connections") or len(values) != 1:
        raise InputError(f'expected a line like "0->1 start 0 size 1000", got "{text:.60}"')
    return name, whole(values[0], name)


def _read_connection(
    connection: re.Match[str], nodes: int | None, start_unit: str | None
) -> dict[str, float]:
    source, destination = int(connection[1]), int(connection[2])
    if nodes is not None and max(source, destination) >= nodes:
        raise InputError(f"node {max(source, destination)} is not among the {nodes} announced")
    flow: dict[str, float] = {"source": source, "destination": destination}
    words = connection[3].split()
    for field, value in zip_longest(words[::2], words[1::2], fillvalue=""):
        if field not in ("id", "start", "size"):
            raise InputError(f'the field "{field:.40}" is not modelled')
        if field in flow:
            raise InputError(f"{field} is given twice")
        try:
            flow[field] = int(value) if field == "id" else float(value)
        except ValueError:
            raise InputError(f'{field} must be a number, got "{value:.40}"') from None
    for field in ("start", "size"):
        if field not in flow:
            raise InputError(f"{field} is missing")
    if flow["start"] != 0 and start_unit is None:
        raise InputError('the start has no unit; give start_unit (--start-unit), "us" or "ps"')
    return flow
