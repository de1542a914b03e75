"""The functions of `simpy.util`."""

from tickwise._processes import SimulationCore
from tickwise.core.arguments import Quantity, seconds
from tickwise.core.errors import InputError, ProcessError
from tickwise.events import Event, Process, ProcessGenerator


def start_delayed(env: SimulationCore, generator: ProcessGenerator, delay: Quantity) -> Process:
    """Start `generator` after `delay`. The value of the process returned is the one started."""
    if not seconds(delay, "delay") > 0:
        raise InputError(f"delay(={delay}) must be > 0.")

    def delayed_start() -> ProcessGenerator:
        yield env.timeout(delay)
        return env.process(generator)

    return env.process(delayed_start())


def subscribe_at(event: Event) -> None:
    """When `event` happens, interrupt the calling process with the cause `(event, value)`."""
    subscriber = event.env.active_process
    if subscriber is None:
        raise ProcessError("only a process can subscribe to an event")
    if event.processed:
        raise ProcessError(f"{event} has already terminated.")

    def subscription() -> ProcessGenerator:
        cause = event, (yield event)
        if subscriber.is_alive:
            subscriber.interrupt(cause)

    event.env.process(subscription())
