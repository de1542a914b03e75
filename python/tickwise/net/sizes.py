"""Distributions of flow sizes."""

import math
import re
from collections.abc import Iterator

from tickwise import _native
from tickwise._native import Dimension
from tickwise.core.arguments import number, quantity
from tickwise.core.distributions import Distribution, PiecewiseLinear
from tickwise.core.errors import InputError, located
from tickwise.core.files import FilePath, NoHeaderError, TextFile, read_table, read_text
from tickwise.core.tables import find_headings, with_unit
from tickwise.net.flow_table import COLUMNS, refuse_thousands

_COLUMNS = {
    "size": COLUMNS["size"],
    "cdf": ("cdf", "cumulative", "probability", "cumulativeprobability", "percent", "percentile"),
}
_UNIT_IN_HEADER = r"(?<![a-z\d])(?<!\d )([kmg]i?b|packets|pkts)\b"  # not the 30 MB of a title
_Point = tuple[str, str, str]
"""A place in the file, and the size and the probability as they are written there."""


def web_search_sizes() -> Distribution:
    """The flow sizes of a web-search cluster (Alizadeh et al., 2010), with a mean of 1.71 MB."""
    values, cumulative = _native.web_search_points()
    return PiecewiseLinear(values=values, cumulative=cumulative)


def read_size_cdf(path: FilePath) -> Distribution:
    """Read lines of a size in bytes and its cumulative probability, as a fraction or in percent.

    The points are joined by straight lines.
    """
    file = read_text(path)
    try:
        points = list(_points_under_header(file))
    except NoHeaderError:
        points = list(_points_in_two_columns(file))
    if not points:
        raise InputError(f"{file.name}: no line holds a size and a cumulative probability")
    sizes: list[float] = []
    shares: list[float] = []
    for place, size, share in points:
        with located(place):
            refuse_thousands(size, "size")
            _append_rising(sizes, quantity(size, "size").value_in(Dimension.size, "size"), "size")
            what = "cumulative probability"
            _append_rising(shares, number(share.removesuffix("%").replace(",", "."), what), what)
    if not any(math.isclose(shares[-1], end, rel_tol=1e-6) for end in (1, 100)):
        raise InputError(f"{place}: the last probability must be 1 or 100, got {shares[-1]:g}")
    return PiecewiseLinear(values=sizes, cumulative=[share / shares[-1] for share in shares])


def _points_under_header(file: TextFile) -> Iterator[_Point]:
    table, place = read_table(file, _COLUMNS, tuple(_COLUMNS))
    headings = find_headings(table.columns, _COLUMNS)
    sizes, shares = (table[headings[name].label] for name in _COLUMNS)
    for row, (size, share) in enumerate(zip(sizes, shares, strict=True)):
        yield place(row), with_unit(size, headings["size"].unit), str(share)


def _points_in_two_columns(file: TextFile) -> Iterator[_Point]:
    unit = None
    started = False
    for line_number, line in file.lines():
        text = line.partition("#")[0].replace('"', "").strip().strip(",;")
        started = started or bool(re.match(r"[-+]?\.?\d", text))
        if not started:  # a title, or a header in other words
            found = re.search(_UNIT_IN_HEADER, line, re.IGNORECASE)
            unit = found and re.sub("^pa.*", "pkt", found[1], flags=re.IGNORECASE)
        elif text:
            text = re.sub(r"(?<=\d) (?=[A-Za-z%])", "", text)  # "10 kB" is one value
            fields = re.split(r"\s*[;|]\s*|,?\s+,?\s*", text)
            fields = text.split(",") if len(fields) == 1 else fields
            if len(fields) != 2:
                raise InputError(
                    f"{file.place(line_number)}: expected a size and a cumulative probability, "
                    f'got "{text:.60}"'
                )
            yield file.place(line_number), with_unit(fields[0], unit), fields[1]


def _append_rising(values: list[float], value: float, what: str) -> None:
    least = values[-1] if values else 0
    if not least <= value < math.inf:
        raise InputError(f"the {what} must be finite and at least {least:g}, got {value:g}")
    values.append(value)
