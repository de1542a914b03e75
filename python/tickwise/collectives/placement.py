"""Which host each rank is on."""

import functools
import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tickwise import _native
from tickwise.core.arguments import sequence, whole
from tickwise.core.errors import InputError, located
from tickwise.core.files import FilePath, NoHeaderError, read_table, read_text
from tickwise.core.tables import find_headings
from tickwise.net.topology import Topology

type Placement = str | Iterable[int | str] | Iterable[Iterable[int | str]]

_COLUMNS = {"host": ("host", "hostname", "node"), "job": ("job",), "rank": ("rank",)}
_SLOTS = re.compile(r"([^\s,;]+?)(?::|\s+slots\s*=\s*)(\d{1,9})", re.IGNORECASE)


class HostFinder:
    """Turns a host's name or number into its number. A name wins."""

    def __init__(self, topology: Topology | None) -> None:
        self._topology = topology

    @functools.cached_property
    def _numbers(self) -> dict[str, int]:
        names = self._topology.hosts if self._topology else []
        return {name: number for number, name in enumerate(names)}

    def __call__(self, host: object) -> int:
        if isinstance(host, str):
            if (host := host.strip()) in self._numbers:
                return self._numbers[host]
            if not host.isdecimal():
                raise InputError(f'there is no host "{host:.60}"')
        number = whole(host, "a host")
        if self._topology and number >= self._topology.host_count:
            raise InputError(
                f"a host must be from 0 to {self._topology.host_count - 1}, got {host}"
            )
        return number


def hosts_of_jobs(
    placement: Placement, jobs: int, topology: Topology | None
) -> list[NDArray[np.uint32]]:
    """The hosts of each job, or none where the engine is to choose."""
    if isinstance(placement, str):
        if placement.lower() not in ("linear", "random"):
            raise InputError(f'placement must be linear, random or hosts, got "{placement:.60}"')
        return [np.zeros(0, np.uint32)] * jobs
    lists = sequence(placement, "placement")
    if not lists or isinstance(lists[0], str) or not isinstance(lists[0], Iterable):
        lists = [lists]
    find = HostFinder(topology)
    with located("placement"):
        hosts = [list(map(find, sequence(job, "the hosts of a job"))) for job in lists]
    if len(hosts) != jobs or not all(hosts):
        raise InputError(f"placement must have a list of hosts for each of the {jobs} jobs")
    return [np.array(job, np.uint32) for job in hosts]


def read_hosts(path: FilePath, topology: Topology | None) -> list[int]:
    """From a table with a column of hosts, an MPI host file, or a single line of hosts."""
    file, find = read_text(path), HostFinder(topology)
    hosts: list[int] = []
    try:
        table, place = read_table(file, _COLUMNS, ("host",), as_typed=["host"])
    except NoHeaderError:
        lines = [(number, line.partition("#")[0].strip(" \t,;")) for number, line in file.lines()]
        lines = [it for it in lines if it[1]]
        with located(lambda: file.place(number)):
            for number, line in lines:  # noqa: B007
                slots, words = _SLOTS.fullmatch(line), re.findall(r"[^\s,;]+", line)
                if slots is None and len(words) > 1 and len(lines) > 1:
                    raise InputError('put one host on each line, or head a column "host"') from None
                if slots and len(hosts) + int(slots[2]) > _native.MAX_RANKS:
                    raise InputError(f"there are more than {_native.MAX_RANKS:,} slots") from None
                hosts += [find(slots[1])] * int(slots[2]) if slots else map(find, words)
        return hosts
    labels = {
        name: heading.label for name, heading in find_headings(table.columns, _COLUMNS).items()
    }
    order = [labels[name] for name in ("job", "rank") if name in labels]
    with located(lambda: place(row)):
        for row in table.sort_values(order, kind="stable").index:
            hosts.append(find(table[labels["host"]][row]))
    return hosts
