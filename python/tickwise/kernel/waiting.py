"""Who waits for what."""

from collections.abc import Iterable

from tickwise._processes import Process, Request
from tickwise.kernel.wording import is_endless, name_of

_MAX_LISTED = 20


def _holders(process: Process) -> str:
    users = (
        getattr(process.target.resource, "users", []) if isinstance(process.target, Request) else []
    )
    names = [name_of(user.proc) for user in users[:3] if user.proc is not None]
    return f", held by {', '.join(names)}{' and others' * (len(users) > 3)}" if names else ""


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
        lines = [
            f"{name_of(it)} waits for {it.waiting_for}{_holders(it)}" for it in self[:_MAX_LISTED]
        ]
        lines += [f"and {len(self) - _MAX_LISTED:,} more"] if len(self) > _MAX_LISTED else []
        return "\n".join(lines) or "no process waits"
