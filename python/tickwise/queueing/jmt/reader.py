"""Follows each class of a JMT model through its nodes, and builds the network."""

from collections import defaultdict
from typing import Any
from xml.etree.ElementTree import Element

from tickwise.core import xml
from tickwise.core.errors import InputError, located
from tickwise.core.files import FilePath
from tickwise.core.xml import NotModelledError, attribute
from tickwise.queueing import policies
from tickwise.queueing.jmt.elements import to_number, to_truth, to_whole
from tickwise.queueing.jmt.nodes import Node
from tickwise.queueing.network import Network

_TAGS = {"userClass", "node", "measure", "connection", "blockingRegion", "preload"}
_BY_HISTORY = {
    "FastestServiceRoutingStrategy": policies.FastestService,
    "ShortestResponseTimeRoutingStrategy": policies.ShortestResponseTime,
}
_REGION_TAGS = {"regionNode", "globalConstraint", "classConstraint", "dropRules", "classSize"}
_REGION_USUAL = {
    "globalMemoryConstraint": ("maxMemory", -1),
    "classMemoryConstraint": ("maxMemoryPerClass", -1),
    "classWeight": ("weight", 1),
}


def _scaled(row: dict[Any, float]) -> dict[Any, float]:
    total = sum(row.values())
    if min(row.values(), default=0) < 0:
        raise InputError("it has a negative probability")
    if total == 0:
        raise InputError("it has no connection to leave by")
    return {to: odds / total for to, odds in row.items() if odds > 0}


class _Reader:
    def __init__(self, sim: Element) -> None:
        self.sim = sim
        self.notes: dict[str, None] = {}
        self.classes = {attribute(it, "name"): it for it in sim.findall("userClass")}
        self.nodes = {node.name: node for node in map(Node, sim.findall("node"))}
        if len(self.classes) + len(self.nodes) < len(
            sim.findall("userClass") + sim.findall("node")
        ):
            raise InputError("two nodes or two classes have the same name")
        for element in sim:
            if element.tag not in _TAGS:
                raise NotModelledError(f"JMT's <{element.tag}>")
        for node in self.nodes.values():
            with located(f'node "{node.name}"'):
                node.check()
        for link in sim.findall("connection"):
            source, target = (self.node(attribute(link, end)) for end in ("source", "target"))
            source.outputs.append(target.name)
        # The arguments of each class, by node, for just the nodes that it reaches.
        self.options: dict[str, dict[str, dict[str, Any]]] = {
            name: defaultdict(dict) for name in self.classes
        }
        self.visitors: dict[str, dict[str, None]] = defaultdict(dict)
        self.follow(self.entries())

    def node(self, name: str) -> Node:
        if name not in self.nodes:
            raise InputError(f'there is no node "{name}"')
        return self.nodes[name]

    def is_closed(self, job_class: str) -> bool:
        if job_class not in self.classes:
            raise InputError(f'there is no class "{job_class}"')
        return self.classes[job_class].get("type") == "closed"

    def population(self, job_class: str) -> int:
        return to_whole(
            self.classes[job_class].get("customers", "0"), f'class "{job_class}": customers'
        )

    def priority(self, job_class: str) -> float:
        """In JMT the higher number goes first."""
        return -to_whole(
            self.classes[job_class].get("priority", "0"), f'class "{job_class}": priority'
        )

    def entries(self) -> list[tuple[str, str]]:
        entries = []
        for station in self.sim.iterfind("preload/stationPopulations"):
            node = self.node(attribute(station, "stationName"))
            for entry in station:
                name = attribute(entry, "refClass")
                self.is_closed(name)
                if jobs := to_whole(entry.get("population"), "population"):
                    if node.kind != "station":
                        raise NotModelledError(f'jobs that start at a {node.kind}, "{node.name}"')
                    self.options[name]["initial"][node.name] = jobs
                    entries.append((node.name, name))
        for name, element in self.classes.items():
            if self.is_closed(name):
                if self.population(name) > sum(self.options[name]["initial"].values()):
                    entries.append((self.node(attribute(element, "referenceSource")).name, name))
                continue
            for source in (node for node in self.nodes.values() if node.kind == "source"):
                with located(f'node "{source.name}", class "{name}"'):
                    if (gaps := source.service(name)) is not None:
                        row = self.row(source, name)
                        # A source with one way on needs no node of its own.
                        ways = list(row) if isinstance(row, dict) else []
                        is_direct = len(ways) == 1 and ways[0] not in (
                            None,
                            *self.options[name]["arrivals"],
                        )
                        entry_node = ways[0] if is_direct else source.name
                        self.options[name]["arrivals"][entry_node] = gaps
                        entries.append((entry_node, name))
        return entries

    def follow(self, pending: list[tuple[str, str]]) -> None:
        for name, job_class in pending:
            if job_class in self.visitors[name]:
                continue
            self.visitors[name][job_class] = None
            node, options = self.node(name), self.options[job_class]
            with located(f'node "{name}", class "{job_class}"'):
                if node.kind == "station":
                    self.add_visit(node, job_class)
                if node.kind == "switch":
                    row: Any = {}
                    for new, odds in _scaled(node.switches(job_class)).items():
                        self.is_closed(new)
                        onward = self.row(node, new)
                        if not isinstance(onward, dict):
                            raise NotModelledError("a class switch that also routes by a policy")
                        for to, share in onward.items():
                            key = to if to is None or new == job_class else (to, new)
                            row[key] = row.get(key, 0) + odds * share
                else:
                    row = (
                        node.tasks(job_class) if node.kind == "fork" else self.row(node, job_class)
                    )
                    if node.kind == "fork":
                        row = {self.target(to): count for to, count in row.items()}
                options["routing"][name] = row
            for to in filter(None, row if isinstance(row, dict) else row.stations):
                pending.append(to if isinstance(to, tuple) else (to, job_class))

    def add_visit(self, node: Node, job_class: str) -> None:
        found = {
            "service": node.service(job_class),
            "patience": node.patience(job_class),
            "weights": node.weight(job_class),
        }
        if found["service"] is None:
            raise InputError("the class is routed there, but its service is disabled")
        for key, value in found.items():
            if value is not None:
                self.options[job_class][key][node.name] = value

    def target(self, name: str) -> str | None:
        return None if self.node(name).kind == "sink" else name

    def row(self, node: Node, job_class: str) -> dict[Any, float] | policies.Policy:
        strategy = node.sections[2].need("RoutingStrategy").of_class(job_class)
        weights: dict[str, float] = dict.fromkeys(node.outputs, 1)
        if strategy.kind == "EmpiricalStrategy":
            entries = (entry.unpack(2) for entry in strategy.unpack(1)[0].items)
            weights = {to.text: odds.number for to, odds in entries}
        if self.is_closed(job_class):  # JMT keeps it away from sinks
            weights = {to: weight for to, weight in weights.items() if self.target(to)}
        targets = [self.target(to) for to in weights]
        if strategy.kind == "DisabledRoutingStrategy":
            raise InputError("the class gets there, but its routing is disabled")
        if strategy.kind in ("EmpiricalStrategy", "RandomStrategy") or len(targets) < 2:
            row: dict[Any, float] = defaultdict(float)
            for to, weight in zip(targets, weights.values(), strict=True):
                row[to] += weight
            return _scaled(row)
        if strategy.kind == "RoundRobinStrategy":
            return policies.RoundRobin(targets)
        if any(self.nodes[to].kind != "station" for to in weights):
            raise NotModelledError(f"{strategy.kind} among nodes that are not all stations")
        if strategy.kind == "ShortestQueueLengthRoutingStrategy":
            return policies.ShortestQueue(targets)
        if strategy.kind == "PowerOfKRoutingStrategy" and "true" not in strategy.values:
            return policies.ShortestQueue(targets, d=min(len(targets), strategy.need("k").whole))
        if strategy.kind not in _BY_HISTORY:
            raise NotModelledError(f"JMT's {strategy.kind}")
        # JMT came to prefer empty stations. A file has no version, but recent ones have deadlines.
        is_recent = "softDeadline" in self.classes[job_class].attrib
        age = "recent JMT, which prefers" if is_recent else "older JMT, which does not prefer"
        self.notes[f'"{node.name}" routes as in {age} empty stations.'] = None
        return _BY_HISTORY[strategy.kind](targets, idle_first=is_recent)

    def can_drop_closed_jobs(self, visitors: list[str], limit: float) -> bool:
        closed = [name for name in visitors if self.is_closed(name)]
        has_forks = any(node.kind == "fork" for node in self.nodes.values())
        population = sum(self.population(name) for name in self.classes)
        return bool(closed) and (population > limit or len(closed) < len(visitors) or has_forks)

    def add_node(self, network: Network, node: Node) -> None:
        visitors = list(self.visitors[node.name])
        if node.kind == "station":
            options = node.station_options({name: self.priority(name) for name in visitors})
            drops = options.get("when_full") == "drop"
            if drops and self.can_drop_closed_jobs(visitors, options["capacity"]):
                raise NotModelledError("dropping the jobs of a closed class")
            network.add_station(node.name, **options)
        elif node.kind == "fork":
            network.add_fork(node.name)
        elif node.kind == "join":
            network.add_join(node.name, quorum=node.quorum(visitors))
        elif node.kind != "sink" and (visitors or node.kind != "source"):
            network.add_router(node.name)
        if node.kind == "logger":
            self.notes["Loggers write no files; simulate with records=True instead."] = None

    def region(self, region: Element) -> dict[str, Any]:
        for it in region:
            key, usual = _REGION_USUAL.get(it.tag, ("", None))
            if it.tag not in _REGION_TAGS and (not key or to_number(it.get(key), key) != usual):
                raise NotModelledError(f"JMT's {it.tag}")
        sizes = [to_number(it.get("maxJobs"), "maxJobs") for it in region.iter("globalConstraint")]
        capacity = min((size for size in sizes if size >= 0), default=None)
        limits = {
            attribute(it, "jobClass"): limit
            for it in region.iter("classConstraint")
            if (limit := to_number(it.get("maxJobsPerClass"), "maxJobsPerClass")) >= 0
        }
        rules = {
            attribute(it, "jobClass"): "drop"
            if to_truth(it.get("dropThisClass"), "dropThisClass")
            else "wait"
            for it in region.iter("dropRules")
        }
        nodes = [attribute(it, "nodeName") for it in region.iter("regionNode")]
        for name, rule in rules.items():
            is_limited = capacity is not None or name in limits
            comes = any(name in self.visitors[node] for node in nodes)
            if rule == "drop" and self.is_closed(name) and is_limited and comes:
                raise NotModelledError("dropping the jobs of a closed class")
        return {"stations": nodes, "capacity": capacity, "limits": limits, "when_full": rules}

    def add_class(self, network: Network, name: str) -> None:
        options: dict[str, Any] = {"service": {}, "routing": {}, **self.options[name]}
        options["priority"] = self.priority(name)
        if not self.is_closed(name):
            network.add_open_class(name, **{"arrivals": {}, **options})
            return
        start = self.classes[name].get("referenceSource", "")
        if start not in network.stations:
            if self.population(name) > 0 or not network.stations:
                raise NotModelledError(f'class "{name}", whose reference "{start}" is no station')
            start = network.stations[0]
        network.add_closed_class(name, population=self.population(name), start=start, **options)

    def network(self) -> Network:
        network = Network()
        for node in self.nodes.values():
            with located(f'node "{node.name}"'):
                self.add_node(network, node)
        for region in self.sim.findall("blockingRegion"):
            with located(f'region "{attribute(region, "name")}"'):
                options = self.region(region)
            network.add_region(attribute(region, "name"), **options)
        for name in self.classes:
            self.add_class(network, name)
        return network


def read_jmt(path: FilePath) -> Network:
    """The network in a .jsimg, .jsimw or .jsim file. What we do not model is refused by name."""
    content = xml.read_bytes(path)
    with located(str(path)):
        root = xml.parse(content)
        sim = root if root.tag == "sim" else root.find("sim")
        if sim is None:
            raise InputError(f"it is not a JSIM model: its <{root.tag}> has no <sim>")
        reader = _Reader(sim)
        network = reader.network()
    for study in root.iter("parametric"):
        if study.get("enabled") == "true":
            reader.notes["The file's what-if analysis is not run; this is its base case."] = None
    network.notes = tuple(reader.notes)
    return network
