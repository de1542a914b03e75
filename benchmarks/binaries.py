"""Runs the compiled benchmarks and peer drivers that `./dev` builds."""

import json
import subprocess
from pathlib import Path

_FOLDER = Path(__file__).resolve().parents[1] / "build" / "dev" / "benchmarks"


def run(name: str, text: str = "", /, **options: object) -> dict[str, float]:
    """The figures that a binary prints, given `text` on its standard input."""
    flags = [f"--{option.replace('_', '-')}={value}" for option, value in options.items()]
    finished = subprocess.run(
        [_FOLDER / name, *flags], input=text, stdout=subprocess.PIPE, text=True, check=True
    )
    figures: dict[str, float] = json.loads(finished.stdout)
    return figures
