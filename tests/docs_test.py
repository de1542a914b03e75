"""Runs every example in the README and the docs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language):
    """The blocks in that language, as a list for each page that has any."""
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    found = {page.name: pattern.findall(page.read_text()) for page in PAGES}
    return [pytest.param(blocks, id=name) for name, blocks in found.items() if blocks]


def succeeds(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "MPLBACKEND": "Agg"}
    return subprocess.run(command, cwd=folder, env=environment, check=False).returncode == 0


@pytest.mark.parametrize("blocks", examples("python"))
def test_python(blocks, tmp_path):
    assert succeeds([sys.executable, "-W", "error", "-c", "\n".join(blocks)], tmp_path)


@pytest.mark.parametrize("blocks", examples("sh"))
def test_shell(blocks, tmp_path):
    assert succeeds(["sh", "-e", "-c", "\n".join(blocks)], tmp_path)


@pytest.mark.parametrize("blocks", examples("cpp"))
def test_cpp(blocks, tmp_path):
    topics = ("queueing", "collectives", "net", "kernel", "core")
    libraries = [ROOT / f"build/dev/libtickwise_{topic}.a" for topic in topics]
    for block in blocks:
        (tmp_path / "example.cpp").write_text(block)
        compiler = ["c++", "-std=c++23", "-pthread", f"-I{ROOT / 'include'}"]
        assert succeeds([*compiler, "example.cpp", *libraries], tmp_path)
        assert succeeds(["./a.out"], tmp_path)


def test_the_demo(tmp_path):
    assert succeeds([sys.executable, ROOT / "scenarios/web_search.py"], tmp_path)
    assert (tmp_path / "web_search.png").stat().st_size > 10_000


def test_links_lead_to_files():
    for page in PAGES:
        for target in re.findall(r"\]\(([\w/-]+\.md)", page.read_text()):
            assert (page.parent / target).exists()
