"""Names links, and says when they slow down, fail and recover."""

from __future__ import annotations

import functools
import math
import reprlib
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tickwise.core.arguments import Quantity, bits_per_second, period, sequence, whole
from tickwise.core.errors import InputError, located
from tickwise.core.tables import as_frame
from tickwise.net.topology import Topology

if TYPE_CHECKING:
    import pandas as pd

type Link = int | str | tuple[str, str]
"""A row of `topology.links`; the name of a platform's link; or the names of two nodes, for all the
links between them in both directions."""

type LinkChanges = (
    "Iterable[tuple[Quantity, Link, Quantity | None]] | pd.DataFrame | Mapping[str, Any]"
)


class LinkFinder:
    def __init__(self, topology: Topology) -> None:
        self._topology = topology

    @functools.cached_property
    def _links(self) -> pd.DataFrame:
        return self._topology.links

    def bandwidths(self, link: object, bandwidth: object) -> list[tuple[int, float]]:
        """The rows that `link` names, each with the bandwidth, or with its own for None."""
        rows = self._rows(link)
        if str(bandwidth).lower() in ("none", "full", "nan", "<na>"):  # a table has the last two
            return [(row, float(self._links["bandwidth"].iloc[row])) for row in rows]
        if not 0 <= (rate := bits_per_second(bandwidth, "bandwidth")) < math.inf:
            raise InputError(f"bandwidth must be finite and at least 0, got {bandwidth}")
        return [(row, rate) for row in rows]

    def _named(self, name: str) -> NDArray[np.bool_]:
        if "name" not in self._links:
            return np.zeros(0, dtype=bool)
        return self._links["name"].isin([name, f"{name}_UP", f"{name}_DOWN"]).to_numpy()

    def _rows(self, link: object) -> list[int]:
        if isinstance(link, str) and link.isdecimal() and not self._named(link).any():
            link = whole(link, "link")
        if isinstance(link, Real):
            if (row := whole(link, "link")) >= self._topology.link_count:
                raise InputError(
                    f"link must be from 0 to {self._topology.link_count - 1}, got {row}"
                )
            return [row]
        found = self._named(link) if isinstance(link, str) else np.zeros(0, dtype=bool)
        if isinstance(link, tuple | list) and len(link) == 2 and "source" in self._links:
            ends = self._links[["source", "destination"]].isin([str(end) for end in link])
            found = ends.all(axis="columns").to_numpy()
        if not found.any():
            raise InputError(
                f"there is no link {reprlib.repr(link)}; give a row of topology.links, "
                "a link's name or the names of the two nodes that it joins"
            )
        return [int(row) for row in np.flatnonzero(found)]


def change_rows(topology: Topology | None, changes: object) -> list[tuple[float, int, float]]:
    """The time, row and bandwidth of each."""
    if changes is None:
        return []
    if topology is None:
        raise InputError("link_changes needs a topology")
    if isinstance(changes, Mapping) or hasattr(changes, "columns"):
        table = as_frame(changes, "link_changes")
        if missing := {"time", "link", "bandwidth"} - set(table):
            raise InputError(f"link_changes has no column {', '.join(sorted(missing))}")
        changes = table[["time", "link", "bandwidth"]].itertuples(index=False)
    finder = LinkFinder(topology)
    rows = []
    for number, change in enumerate(sequence(changes, "link_changes")):
        with located(f"link change {number}"):
            if not isinstance(change, tuple | list) or len(change) != 3:
                raise InputError(f"it must be (time, link, bandwidth), got {reprlib.repr(change)}")
            time = period(change[0], "time")
            rows += [(time, *it) for it in finder.bandwidths(change[1], change[2])]
    return rows
