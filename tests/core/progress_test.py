import sys

import pytest

from tickwise.core import progress


@pytest.mark.parametrize("terminal", [True, False])
def test_the_bar_shows_only_on_a_terminal(terminal, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with progress.progress_bar(10, "flow") as update:
        update(3)
        update(4)
    assert ("3/10" in capsys.readouterr().err) == terminal
