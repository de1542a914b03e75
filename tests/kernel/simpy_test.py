"""Random programs, full of ties, must log the same on SimPy and on Tickwise."""

import random

import pytest
import simpy

import tickwise as tw


class Program:
    def __init__(self, library, seed, *, odd_priorities):
        self.library = library
        self.random = random.Random(seed)
        self.env = env = library.Environment(initial_time=self.random.choice([0, -3, 100]))
        self.log = []
        self.events = [env.event() for _ in range(4)]
        self.servers = [
            kind(env, self.random.randint(1, 3))
            for kind in (library.Resource, library.PriorityResource, library.PreemptiveResource)
        ]
        self.stores = [
            kind(env, self.random.randint(1, 40))
            for kind in (library.Store, library.FilterStore, library.PriorityStore)
        ]
        self.tank = library.Container(env, 10, init=5)
        self.actions = [self.sleep, self.use, self.use, self.trade, self.pour, self.signal]
        self.actions += [self.combine, self.interrupt, self.spawn, self.watch]
        self.actions += [self.schedule] if odd_priorities else []
        self.processes = []
        for _ in range(self.random.choice([3, 8, 60])):
            self.start(12)

    def start(self, steps):
        self.processes.append(self.env.process(self.process(len(self.processes), steps)))
        return self.processes[-1]

    def process(self, name, steps):
        for _ in range(steps):
            action = self.random.choice(self.actions)
            try:
                outcome = yield from action()
            except self.library.Interrupt as interrupt:
                outcome = getattr(interrupt.cause, "usage_since", interrupt.cause)
            except KeyError as error:
                outcome = error.args
            self.log.append((self.env.now, name, action.__name__, outcome))
        return name

    def delay(self):
        return self.env.timeout(self.random.choice([0, 0, 1, 1, 2, 0.5]), self.random.random())

    def patiently(self, event):
        return list((yield event | self.delay()).values())

    def sleep(self):
        return (yield self.delay())

    def use(self):
        server = self.random.choice(self.servers)
        options = {"priority": self.random.randint(0, 2), "preempt": self.random.random() < 0.7}
        with server.request(**({} if server is self.servers[0] else options)) as turn:
            if turn in (yield turn | self.env.timeout(3)):
                yield self.delay()
            return server.count, len(server.queue) if self.random.random() < 0.1 else None

    def trade(self):
        store = self.random.choice(self.stores)
        number = self.random.randint(0, 3)
        if self.random.random() < 0.55:
            claim = store.put(self.library.PriorityItem(number, self.random.random()))
        elif store is self.stores[1]:
            claim = store.get(lambda item: item.priority == number)
        else:
            claim = store.get()
        with claim:
            return (yield from self.patiently(claim))

    def pour(self):
        with self.random.choice([self.tank.put, self.tank.get])(self.random.randint(1, 7)) as claim:
            return (yield from self.patiently(claim)), self.tank.level

    def signal(self):
        position = self.random.randrange(len(self.events))
        event, self.events[position] = self.events[position], self.env.event()
        if self.random.random() < 0.2:
            event.fail(KeyError(position)).defused = True
        else:
            event.succeed(position)
        return (yield event)

    def combine(self):
        parts = [self.delay(), self.delay() & self.delay(), self.random.choice(self.processes)]
        either = self.env.any_of([self.random.choice(self.events), self.env.all_of(parts[:2])])
        whole = either | parts[2]
        either.defused = whole.defused = True
        return repr(list((yield whole).values()))

    def interrupt(self):
        victim = self.random.choice(self.processes)
        if victim.is_alive and victim is not self.env.active_process:
            victim.interrupt(self.random.random())
        return (yield self.env.timeout(0))

    def spawn(self):
        return (yield self.start(1))

    def watch(self):
        event = self.delay()
        event.callbacks.append(lambda it: self.log.append((self.env.now, it.value)))
        return (yield event)

    def schedule(self):
        event = self.env.event()
        event._ok, event._value = True, self.random.random()
        self.env.schedule(event, self.random.randint(-1, 3), self.random.randint(0, 2))
        return (yield event)

    def run(self):
        self.env.run(until=self.env.now + 2)
        self.log.append(self.env.run(until=self.processes[0] | self.env.timeout(3)) is not None)
        self.log.append(self.start(3).is_alive)
        self.env.run()
        return self.log, self.env.now, [list(store.items) for store in self.stores]


@pytest.mark.parametrize("odd_priorities", [False, True])
@pytest.mark.parametrize(
    "seeds", [range(150), pytest.param(range(150, 3000), marks=pytest.mark.deep)], ids=str
)
def test_the_order_of_events_is_simpys(seeds, odd_priorities):
    for seed in seeds:
        ours, theirs = (
            Program(it, seed, odd_priorities=odd_priorities).run() for it in (tw, simpy)
        )
        assert len(theirs[0]) > 30
        assert ours == theirs, f"seed {seed}"


@pytest.mark.parametrize(
    "module",
    ["", "events", "exceptions", "util", "core"]
    + [f"resources.{name}" for name in ("base", "resource", "store", "container")],
)
def test_simpys_classes_and_their_members_are_all_here(module):
    ours, theirs = tw, simpy
    __import__("simpy.util")
    for part in filter(None, module.split(".")):
        ours, theirs = getattr(ours, part), getattr(theirs, part)
    names = [
        name
        for name, it in vars(theirs).items()
        if getattr(it, "__module__", None) == theirs.__name__ and type(it).__name__ != "TypeVar"
    ]
    for name in set(getattr(theirs, "__all__", names)) - {"RealtimeEnvironment"}:
        if not name.startswith("_"):
            members = {it for it in dir(getattr(theirs, name)) if not it.startswith("_")}
            assert members <= set(dir(getattr(ours, name))), name
