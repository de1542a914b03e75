"""What the subcommands of `tickwise` share."""

from __future__ import annotations

import argparse
import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tickwise.core.errors import InputError, located

if TYPE_CHECKING:
    import pandas as pd


def number_or_text(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_options(group: argparse._ArgumentGroup, helps: Mapping[str, str]) -> None:
    """Options that stand for the arguments of a function."""
    for name, text in helps.items():
        group.add_argument(flag(name), metavar="X", help=text, type=number_or_text)


def given_options(options: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    values = vars(options)
    return {name: values[name] for name in names if values[name] is not None}


def call_with[T](
    function: Callable[..., T], label: str, given: dict[str, Any], **known: object
) -> T:
    """Call with the options given, and with whichever of `known` it takes."""
    parameters = inspect.signature(function).parameters
    for name in given.keys() - parameters.keys():
        raise InputError(f"{flag(name)} does not apply to {label}")
    arguments = {**known, **given}
    for name, parameter in parameters.items():
        if name not in arguments and parameter.default is parameter.empty:
            raise InputError(f"{label} needs {flag(name)}")
    return function(**{name: arguments[name] for name in parameters if name in arguments})


def check_outputs(
    inputs: Iterable[str | None], tables: Iterable[str | None], plot: str | None
) -> None:
    """Refuse before the run what would fail after it, or would overwrite another file in use."""
    in_use = {Path(name).resolve() for name in inputs if name}
    for name in filter(None, (plot, *tables)):
        path = Path(name).resolve()
        with located(name):
            if not path.parent.is_dir() or path.is_dir():
                raise InputError("it is a folder, or its folder does not exist")
            if path in in_use:
                raise InputError("it is also an input or another output, and would be overwritten")
        in_use.add(path)
    if plot:
        from matplotlib.backend_bases import FigureCanvasBase

        if Path(plot).suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
            raise InputError(f"{plot}: end its name with a format, such as .png or .pdf")


def save_plots(plot: Callable[..., object], kinds: Sequence[str], path: str) -> None:
    """Save `plot(kind, ax=)` for each kind, side by side."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5 * len(kinds), 4.2), layout="constrained")
    for kind, ax in zip(kinds, figure.subplots(1, len(kinds), squeeze=False)[0], strict=True):
        plot(kind, ax=ax)
    figure.savefig(path, dpi=150)


def json_rows(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """The rows with their index. JSON has no NaN or infinity, so those become null."""
    return [
        {
            name: None if isinstance(value, float) and not math.isfinite(value) else value
            for name, value in row.items()
        }
        for row in table.reset_index().to_dict("records")
    ]
