"""Distributions of flow sizes."""

import math
import re

from tickwise import _native
from tickwise._native import Dimension
from tickwise.core.arguments import number, quantity
from tickwise.core.distributions import Distribution, PiecewiseLinear
from tickwise.core.errors import InputError, located
from tickwise.core.files import FilePath, read_text


def web_search_sizes() -> Distribution:
    """The flow sizes of a web-search cluster (Alizadeh et al., 2010), with a mean of 1.71 MB."""
    values, cumulative = _native.web_search_points()
    return PiecewiseLinear(values=values, cumulative=cumulative)


def read_size_cdf(path: FilePath) -> Distribution:
    """Read lines of a size in bytes and its cumulative probability, as a fraction or in percent.

    The points are joined by straight lines.
    """
    file = read_text(path)
    sizes: list[float] = []
    shares: list[float] = []
    unit = ""
    place = file.name
    for line_number, line in file.lines():
        text = line.partition("#")[0].replace('"', "").strip().strip(",;")
        if not sizes and not re.match(r"[-+]?\.?\d", text):  # a title or a header
            found = re.search(r"(?<![a-z])[kmg]i?b(?![a-z])", line, re.IGNORECASE)
            unit = found[0].upper().replace("I", "i") if found else ""
        elif text:
            place = file.place(line_number)
            with located(place):
                size, share = _read_point(text, unit)
                _require_rising(size, sizes, "size")
                _require_rising(share, shares, "cumulative probability")
            sizes.append(size)
            shares.append(share)
    if not sizes:
        raise InputError(f"{place}: no line holds a size and a cumulative probability")
    if not any(math.isclose(shares[-1], end, rel_tol=1e-6) for end in (1, 100)):
        raise InputError(f"{place}: the last probability must be 1 or 100, got {shares[-1]:g}")
    return PiecewiseLinear(values=sizes, cumulative=[share / shares[-1] for share in shares])


def _read_point(text: str, unit: str) -> tuple[float, float]:
    text = re.sub(r"(?<=\d) (?=[A-Za-z%])", "", text)  # "10 kB" is one value
    fields = re.split(r"\s*[;|]\s*|,?\s+,?\s*", text)
    if len(fields) == 1:
        fields = text.split(",")
    if len(fields) != 2:
        raise InputError(f'expected a size and a cumulative probability, got "{text:.60}"')
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", fields[0]):
        raise InputError(f'size "{fields[0]}" is ambiguous; write it without a thousands separator')
    size = quantity(fields[0] + (unit if fields[0][-1:].isdigit() else ""), "size")
    share = number(fields[1].removesuffix("%").replace(",", "."), "the cumulative probability")
    return size.value_in(Dimension.size, "size"), share


def _require_rising(value: float, earlier: list[float], what: str) -> None:
    least = earlier[-1] if earlier else 0
    if not least <= value < math.inf:
        raise InputError(f"the {what} must be finite and at least {least:g}, got {value:g}")
