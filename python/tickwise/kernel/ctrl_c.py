"""Makes Ctrl-C stop a run between two events, so that it can resume."""

import importlib
import threading
from collections.abc import Callable
from signal import SIGINT, default_int_handler, pthread_kill

_GRACE_SECONDS = 1.0
# The wrappers in `signal` look up enums, which would take several times as long as a short run.
_signal = importlib.import_module("_signal")


class DeferredCtrlC:
    """Python would raise `KeyboardInterrupt` inside whichever process runs, and so end it.

    Within this block Ctrl-C calls `pause` and sets `pressed`, and the end of the block raises. A
    second Ctrl-C, or a process that does not yield within a second, raises at once.
    """

    def __init__(self, pause: Callable[[], None]) -> None:
        self.pressed = False
        self._pause = pause
        self._timer: threading.Timer | None = None
        self._is_installed = False

    def __enter__(self) -> None:
        self.pressed = False
        if _signal.getsignal(SIGINT) is default_int_handler:
            try:
                self._is_installed = True
                _signal.signal(SIGINT, self._on_signal)
            except ValueError:  # only the main thread gets signals
                self._is_installed = False

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._uninstall()
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
        if self.pressed and kind is None:
            raise KeyboardInterrupt

    def _uninstall(self) -> None:
        if self._is_installed:
            self._is_installed = False
            _signal.signal(SIGINT, default_int_handler)

    def _on_signal(self, *_: object) -> None:
        self.pressed = True
        self._pause()
        self._timer = threading.Timer(_GRACE_SECONDS, pthread_kill, (threading.get_ident(), SIGINT))
        self._timer.start()
        self._uninstall()
