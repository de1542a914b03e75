"""One node of a JMT model: an input, a service and an output section."""

from collections.abc import Collection, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from tickwise.core.distributions import Distribution
from tickwise.core.xml import NotModelledError, attribute
from tickwise.queueing.jmt.distributions import distribution_of
from tickwise.queueing.jmt.elements import Parameter, to_truth

_SERVERS = ("Server", "PreemptiveServer", "PSServer", "Delay")
_KINDS: dict[tuple[str, ...], str] = {
    ("JobSink",): "sink",
    ("RandomSource", "ServiceTunnel", "Router"): "source",
    ("Queue", "ServiceTunnel", "Router"): "router",
    ("Queue", "LogTunnel", "Router"): "logger",
    ("Queue", "ClassSwitch", "Router"): "switch",
    ("Queue", "ServiceTunnel", "Fork"): "fork",
    ("Join", "ServiceTunnel", "Router"): "join",
    **{("Queue", server, "Router"): "station" for server in _SERVERS},
}
_READ = {
    "size", "dropStrategies", "FCFSstrategy", "QueuePutStrategy", "Impatience", "maxJobs",
    "ServiceStrategy", "ServerStrategy", "PSStrategy", "serviceWeights", "RoutingStrategy",
    "matrix", "jobsPerLink", "isSimplifiedFork", "ForkStrategy", "JoinStrategy",
}  # fmt: skip
_NO_EFFECT = {"serverNames", "serversPerServerType", "schedulingPolicy", "retrialDistributions"}
_ONLY_AS_USUAL = {
    "numberOfVisits": ("1", "several visits to a server in a row"),
    "classParallelism": ("1", "jobs that hold several servers at once"),
    "serverCompatibilities": ("true", "servers that take only some classes"),
    "block": ("-1", "a limit on the jobs in a fork"),
    "maxRunning": ("-1", "a limit on the jobs that share a server"),
}
_DISCIPLINES = {
    "Tail": "fcfs", "FCFSPR": "fcfs", "Head": "lcfs", "Rand": "siro", "SJF": "sjf", "LJF": "ljf",
    "SEPT": "sept", "LEPT": "lept", "SRPT": "srpt", "LCFSPR": "preemptive_lcfs",
    "EPS": "ps", "DPS": "dps", "GPS": "gps",
    "TailPriority": "hol", "HeadPriority": "hol_lcfs", "FCFSPRPriority": "preemptive_priority",
}  # fmt: skip
_OVERFLOWS = {"drop": "drop", "BAS blocking": "block", "waiting queue": "wait"}


def the_same[T](values: Collection[T], what: str, default: T) -> T:
    if len(set(values)) > 1:
        raise NotModelledError(f"classes with different {what} at one node")
    return next(iter(values), default)


class Node:
    def __init__(self, element: Element) -> None:
        self.name = attribute(element, "name")
        self.outputs: list[str] = []
        self.sections = [Parameter(section) for section in element.findall("section")]
        self.kind = _KINDS.get(tuple(section.kind for section in self.sections), "")

    def check(self) -> None:
        """Refuse all that the rest of the reader would pass over."""
        kinds = [section.kind for section in self.sections]
        if {"Storage", "Enabling"} & set(kinds):
            raise NotModelledError("the places and transitions of Petri nets")
        if not self.kind:
            raise NotModelledError(f"a node with the sections {', '.join(kinds) or 'missing'}")
        for section in self.sections:
            for it in () if section.kind == "LogTunnel" else section.items:
                usual, what = _ONLY_AS_USUAL.get(it.name, ("null", f"JMT's {it.name} ({it.kind})"))
                is_idle = set(it.values) <= {usual} and "GetStrategy" not in it.kind + it.name
                if it.kind == "LCFSstrategy" or (it.name not in _READ | _NO_EFFECT and not is_idle):
                    raise NotModelledError(what)
                if it.name == "serverNames" and len(it.items) > 1:
                    raise NotModelledError("several types of server at one station")
        if self.kind != "station" and self._capacity() is not None:
            raise NotModelledError(f"a capacity at a {self.kind}")

    def service(self, job_class: str) -> Distribution | None:
        """At a source, the gaps between arrivals."""
        section = self.sections[self.kind == "station"]
        return distribution_of(
            section.need("ServiceStrategy", "ServerStrategy").of_class(job_class)
        )

    def patience(self, job_class: str) -> Distribution | None:
        impatience = self.sections[0].get("Impatience")
        entry = impatience.by_class().get(job_class) if impatience else None
        return None if entry is None or not entry.items else distribution_of(entry)

    def weight(self, job_class: str) -> float | None:
        weights = self.sections[1].get("serviceWeights")
        return None if weights is None else weights.of_class(job_class).number

    def switches(self, job_class: str) -> dict[str, float]:
        row = self.sections[1].need("matrix").of_class(job_class)
        return {name: cell.number for name, cell in row.by_class().items()}

    def tasks(self, job_class: str) -> dict[Any, float]:
        fork = self.sections[2]
        simplified = fork.get("isSimplifiedFork")
        if simplified is None or to_truth(simplified.text, simplified.name):
            return dict.fromkeys(self.outputs, fork.need("jobsPerLink").number)
        strategy = fork.need("ForkStrategy").of_class(job_class)
        if strategy.kind != "ProbabilitiesFork":
            raise NotModelledError(f"JMT's {strategy.kind}")
        tasks = {}
        for path in strategy.unpack(1)[0].items:
            branch, counts = path.unpack(2)
            to, odds = branch.unpack(2)
            possible = [it.unpack(2)[0] for it in counts.items if it.unpack(2)[1].number > 0]
            if odds.number > 0:
                if odds.number != 1 or len(possible) != 1:
                    raise NotModelledError("forks whose branches or numbers of tasks are random")
                tasks[to.text] = possible[0].number
        return tasks

    def quorum(self, classes: Collection[str]) -> int | None:
        needs = []
        for name in classes:
            strategy = self.sections[0].need("JoinStrategy").of_class(name)
            if strategy.kind not in ("NormalJoin", "PartialJoin"):
                raise NotModelledError(f"JMT's {strategy.kind}")
            needs.append(strategy.unpack(1)[0].whole if strategy.kind == "PartialJoin" else -1)
        needed = the_same(needs, "quorums", -1)
        return None if needed < 1 else needed

    def station_options(self, priorities: Mapping[str, float]) -> dict[str, Any]:
        """The arguments of `add_station`. `priorities` has the classes that come here."""
        queue, server = self.sections[:2]
        options: dict[str, Any] = {"discipline": "delay", "capacity": self._capacity()}
        if server.kind != "Delay":
            sharing = server.get("PSStrategy")
            options["servers"] = server.need("maxJobs").whole
            if server.kind == "PSServer" and sharing is None:
                options["discipline"] = "ps"
            else:
                rules = sharing or queue.need("QueuePutStrategy")
                kinds = [rules.of_class(name).kind for name in priorities]
                kind = the_same(kinds, "disciplines", "TailStrategy")
                short = kind.replace("Strategy", "")
                if short not in _DISCIPLINES and len(set(priorities.values())) < 2:
                    short = short.removesuffix("Priority")
                if short not in _DISCIPLINES:
                    raise NotModelledError(f"JMT's {kind}")
                options["discipline"] = _DISCIPLINES[short]
        if options["capacity"] is not None:
            rules = queue.need("dropStrategies")
            rule = the_same([rules.of_class(it).text for it in priorities], "drop rules", "drop")
            if rule not in _OVERFLOWS:
                raise NotModelledError(f'JMT\'s drop rule "{rule}"')
            options["when_full"] = _OVERFLOWS[rule]
        return options

    def _capacity(self) -> int | None:
        size = self.sections[0].get("size")
        return None if size is None or size.whole < 0 else size.whole
