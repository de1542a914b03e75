"""The collective operations, whose steps are computed as a replay needs them.

`size` is in bytes. `algorithms()` lists the choices. With `repeats`, each rank begins the next
operation as soon as it has finished one. `reduction` is the CPU time to combine a byte, such as
"0.1ns/B", and `commutative=False` keeps the operands in the order of their ranks.
"""

from collections.abc import Callable, Iterable
from typing import Any

from tickwise import _native
from tickwise._native import Dimension
from tickwise.collectives.schedule import Schedule
from tickwise.core.arguments import Quantity, byte_count, instance, sequence, whole, with_a_unit
from tickwise.core.errors import InputError

Sizes = Quantity | Iterable[Quantity]
"""One rank's block, or a block for each rank."""


def algorithms() -> dict[str, list[str]]:
    """The algorithms of each collective, with its default first."""
    return {name: _native.algorithm_names(name) for name in _native.collective_names()}


def _schedule(maker: Callable[..., Schedule], arguments: dict[str, Any]) -> Schedule:
    size, sizes = arguments.get("size", 0), []
    if isinstance(size, Iterable) and not isinstance(size, str):
        size, sizes = 0, [byte_count(it, "size") for it in sequence(size, "size")]
        arguments = {**arguments, "size": tuple(sizes)}
        if not sizes:
            raise InputError("size must not be an empty list")
    algorithm = instance(arguments["algorithm"], str, "algorithm").encode(errors="replace").decode()
    native = _native.schedule_of(
        maker.__name__,
        algorithm.lower().replace("-", "_").replace(" ", "_"),
        whole(arguments["ranks"], "ranks"),
        byte_count(size, "size"),
        sizes,
        whole(arguments.get("root", 0), "root"),
        instance(arguments.get("commutative", True), bool, "commutative"),
        with_a_unit(arguments.get("reduction", 0), Dimension.time_per_byte, "reduction"),
        whole(arguments["repeats"], "repeats"),
    )
    defaults = maker.__kwdefaults__ or {}
    shown = {
        name: it
        for name, it in arguments.items()
        if name == "algorithm" or it != defaults.get(name)
    }
    return Schedule(native, maker, **shown)


def allreduce(
    ranks: int,
    size: Quantity,
    *,
    algorithm: str = "ring",
    reduction: Quantity = 0,
    commutative: bool = True,
    repeats: int = 1,
) -> Schedule:
    """Every rank gets the reduction of all the ranks' `size` bytes."""
    return _schedule(allreduce, locals())


def broadcast(
    ranks: int, size: Quantity, *, algorithm: str = "binomial", root: int = 0, repeats: int = 1
) -> Schedule:
    """Every rank gets the root's `size` bytes."""
    return _schedule(broadcast, locals())


def reduce(
    ranks: int,
    size: Quantity,
    *,
    algorithm: str = "binomial",
    root: int = 0,
    reduction: Quantity = 0,
    commutative: bool = True,
    repeats: int = 1,
) -> Schedule:
    """The root gets the reduction of all the ranks' `size` bytes."""
    return _schedule(reduce, locals())


def scatter(
    ranks: int, size: Sizes, *, algorithm: str = "binomial", root: int = 0, repeats: int = 1
) -> Schedule:
    """Each rank gets its block from the root."""
    return _schedule(scatter, locals())


def gather(
    ranks: int, size: Sizes, *, algorithm: str = "binomial", root: int = 0, repeats: int = 1
) -> Schedule:
    """The root gets each rank's block."""
    return _schedule(gather, locals())


def allgather(ranks: int, size: Sizes, *, algorithm: str = "ring", repeats: int = 1) -> Schedule:
    """Every rank gets each rank's block."""
    return _schedule(allgather, locals())


def reduce_scatter(
    ranks: int,
    size: Sizes,
    *,
    algorithm: str = "ring",
    reduction: Quantity = 0,
    commutative: bool = True,
    repeats: int = 1,
) -> Schedule:
    """Each rank gets the reduction of its block over all the ranks."""
    return _schedule(reduce_scatter, locals())


def all_to_all(
    ranks: int, size: Sizes, *, algorithm: str = "pairwise", repeats: int = 1
) -> Schedule:
    """Each rank gets its block from every rank."""
    return _schedule(all_to_all, locals())


def barrier(ranks: int, *, algorithm: str = "dissemination", repeats: int = 1) -> Schedule:
    """No rank finishes before all have begun."""
    return _schedule(barrier, locals())


def scan(
    ranks: int,
    size: Quantity,
    *,
    algorithm: str = "recursive_doubling",
    reduction: Quantity = 0,
    repeats: int = 1,
) -> Schedule:
    """Each rank gets the reduction of `size` bytes over itself and the ranks before it."""
    return _schedule(scan, locals())
