"""Reads flow lists: CSV, and the connection matrices of htsim."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tickwise.core.arguments import number, seconds, whole
from tickwise.core.errors import InputError, located
from tickwise.core.files import FilePath, TextFile, read_table, read_text
from tickwise.net.flow_table import COLUMNS, REQUIRED, flow_table

if TYPE_CHECKING:
    import pandas as pd

_CONNECTION = re.compile(r"\s*(\d+)\s*->\s*(\d+)(.*)")
_COUNTS = ("nodes", "connections", "triggers", "failures")


def read_flows(path: FilePath, *, start_unit: str | None = None) -> pd.DataFrame:
    """Read a CSV file with the columns source, destination, size and start, or an htsim `.cm`.

    `start_unit`, such as "us", is the unit of start times that have none. For CSV it defaults to
    seconds. A `.cm` file needs it unless every start is 0, since htsim's own readers disagree.
    """
    if start_unit is not None:
        seconds(f"1 {start_unit}", "start_unit")
    file = read_text(path)
    is_matrix = re.match(r"\s*(nodes|connections)\s+\d+\s*$", file.lines[0], re.IGNORECASE)
    if is_matrix or file.name.lower().endswith(".cm"):
        table, rows = _read_matrix(file, start_unit)
    else:
        table, rows = read_table(file, COLUMNS, REQUIRED)
    return flow_table(table, name=file.name, place=rows.place, start_unit=start_unit)


def _read_matrix(file: TextFile, start_unit: str | None) -> tuple[pd.DataFrame, TextFile]:
    import pandas as pd

    counts: dict[str, int] = {}
    flows = []
    rows = TextFile(file.name, [], [])
    for index, line in enumerate(file.lines):
        text = line.partition("#")[0].lower()
        words = text.split()
        with located(file.place(index)):
            if connection := _CONNECTION.match(text):
                flows.append(_read_connection(connection, counts.get("nodes"), start_unit))
                rows.numbers.append(file.numbers[index])
            elif len(words) == 2 and words[0] in _COUNTS:
                counts[words[0]] = whole(words[1], words[0])
                if words[0] in ("triggers", "failures") and counts[words[0]]:
                    raise InputError(f"{words[0]} are not modelled")
            elif words and words[0] in ("trigger", "failure"):
                raise InputError(f"{words[0]}s are not modelled")
            elif words:
                raise InputError(f'expected a line like "0->1 start 0 size 1000", got "{line:.60}"')
    if counts.get("connections", len(flows)) != len(flows):
        raise InputError(
            f"{file.name}: it announces {counts['connections']} connections but has {len(flows)}"
        )
    return pd.DataFrame(flows, columns=None if flows else list(COLUMNS)), rows


def _read_connection(
    connection: re.Match[str], nodes: int | None, start_unit: str | None
) -> dict[str, float]:
    source, destination = whole(connection[1], "source"), whole(connection[2], "destination")
    if nodes is not None and max(source, destination) >= nodes:
        raise InputError(f"node {max(source, destination)} is not among the {nodes} announced")
    flow: dict[str, float] = {"source": source, "destination": destination}
    words = connection[3].split()
    for field, value in zip(words[::2], [*words[1::2], ""], strict=False):
        if field not in ("id", "start", "size"):
            raise InputError(f'the field "{field:.40}" is not modelled')
        if field in flow:
            raise InputError(f"{field} is given twice")
        flow[field] = whole(value, field) if field == "id" else number(value, field)
    for field in ("start", "size"):
        if field not in flow:
            raise InputError(f"{field} is missing")
    if flow["start"] != 0 and start_unit is None:
        raise InputError('the start has no unit; give start_unit (--start-unit), "us" or "ps"')
    return flow
