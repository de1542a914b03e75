"""Who waits for what."""

from collections.abc import Iterable

from tickwise._processes import Process
from tickwise.kernel.wording import is_endless, name_of

_MAX_LISTED = 20


class Waiting(list[Process]):
    """The processes that are blocked, oldest first. It prints what each waits for."""

    def __init__(self, alive: Iterable[Process]) -> None:
        blocked = (
            process
            for process in alive
            if (target := process.target) is not None
            and (not target.triggered or is_endless(target))
        )
        super().__init__(sorted(blocked, key=lambda process: process._number))

    def __repr__(self) -> str:
        lines = [f"{name_of(it)} waits for {it.waiting_for}" for it in self[:_MAX_LISTED]]
        lines += [f"and {len(self) - _MAX_LISTED:,} more"] if len(self) > _MAX_LISTED else []
        return "\n".join(lines) or "no process waits"
