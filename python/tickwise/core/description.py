"""What all descriptions share."""

import functools
import reprlib
from collections.abc import Callable
from typing import Any


class Description:
    """An immutable value that prints, compares and pickles as the call that made it."""

    def __init__(self, maker: Callable[..., object], /, **arguments: object) -> None:
        self._maker = maker
        self._arguments = {name: value for name, value in arguments.items() if value is not None}

    def __repr__(self) -> str:
        shown = (f"{name}={reprlib.repr(value)}" for name, value in self._arguments.items())
        return f"{self._maker.__name__}({', '.join(shown)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Description) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._maker)  # an argument may be a dict

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(self._maker, **self._arguments), ()

    def _key(self) -> tuple[object, ...]:
        return self._maker, *self._arguments.items()
