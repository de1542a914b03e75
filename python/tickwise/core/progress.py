"""A progress bar for long work."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(total: int | None, unit: str) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the count done so far.

    The bar appears after a second, on a terminal or in a notebook, and never in a pipe.
    """
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    appears_at = time.monotonic() + _QUIET_SECONDS
    bar = None

    def update(done: int) -> None:
        nonlocal bar
        if bar is not None:
            bar.update(done - bar.n)
        elif watched and time.monotonic() >= appears_at:
            from tqdm import tqdm

            bar = stack.enter_context(
                tqdm(total=total, initial=done, unit=unit, miniters=0, leave=False)
            )

    with ExitStack() as stack:
        yield update
