"""What all plots share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from tickwise.core.arguments import instance
from tickwise.core.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def axes(ax: Axes | None) -> Axes:
    """Those given, or those of a new figure."""
    from matplotlib.axes import Axes

    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(layout="constrained")[1]
    return instance(ax, Axes, "ax")


def draw[T](
    kinds: Mapping[str, Callable[[T, Axes], None]], kind: str, subject: T, ax: Axes | None
) -> Axes:
    if str(kind) not in kinds:
        raise InputError(f"kind must be one of {', '.join(kinds)}, got {kind!r}")
    ax = axes(ax)
    kinds[kind](subject, ax)
    ax.grid(alpha=0.3)
    return ax


def add_legend(ax: Axes, artists: Iterable[Any], **placement: Any) -> None:
    """Labels hold users' names, which are neither formulas nor to be hidden."""
    if listed := list(artists):
        labels = [str(artist.get_label()) for artist in listed]
        for text in ax.legend(listed, labels, fontsize="small", **placement).get_texts():
            text.set_parse_math(False)
