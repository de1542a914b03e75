"""Makes Ctrl-C stop a run between two events, so that it can resume."""

import signal
import threading
from collections.abc import Callable

_GRACE_SECONDS = 1.0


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
        if (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        ):
            self._is_installed = True
            signal.signal(signal.SIGINT, self._on_signal)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._uninstall()
        if self._timer is not None:
            self._timer.cancel()
        if self.pressed and kind is None:
            raise KeyboardInterrupt

    def _uninstall(self) -> None:
        if self._is_installed:
            self._is_installed = False
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def _on_signal(self, *_: object) -> None:
        self.pressed = True
        self._pause()
        again = (threading.get_ident(), signal.SIGINT)
        self._timer = threading.Timer(_GRACE_SECONDS, signal.pthread_kill, again)
        self._timer.start()
        self._uninstall()
