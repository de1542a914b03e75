"""Builds other projects against Tickwise, with Debian's libraries."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
COMPILERS = {"gcc": "-DCMAKE_CXX_COMPILER=g++", "clang": f"--toolchain={ROOT}/tests/clang.cmake"}
QUEUE = """
#include "tickwise/kernel/processes.hpp"
int main() { return tickwise::Simulation().step() ? 1 : 0; }
"""


def cmake(*arguments):
    subprocess.run(["cmake", *arguments], check=True)


def check_examples(folder):
    table = subprocess.check_output([folder / "host_simulator"], text=True).splitlines()[1:]
    means = [float(row.split()[1]) for row in table]
    block = (65_536 + 45 * 40) * 8 / 25e3  # microseconds on a link, with its headers
    assert 20 + block < means[0] < 30 + block
    assert means[2] == pytest.approx(15 * block, rel=0.03)  # the server's link is full
    trips = subprocess.check_output([folder / "systemc_host"], text=True)
    assert trips.count(": 4820 ns") == 3  # twice 2,160 ns, and 500 ns between


def build(source, folder, *options):
    """Returns the compiler's command for each source file."""
    options += ("-DCMAKE_CXX_SCAN_FOR_MODULES=OFF",)  # or CMake adds flags of its own
    cmake("-S", source, "-B", folder, "-GNinja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
    cmake("--build", folder)
    entries = json.loads((folder / "compile_commands.json").read_text())
    return {Path(entry["file"]).name: entry["command"].split() for entry in entries}


def has_our_flags(command):
    return any(word.startswith(("-W", "-f", "-D", "-O")) for word in command)


def test_the_examples():
    check_examples(ROOT / "build/dev/scenarios/embedding")


@pytest.mark.deep
@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_installed_package(compiler, tmp_path):
    tree = ROOT / f"build/debian-{compiler}"
    cmake("-S", ROOT, "-B", tree, "-GNinja", COMPILERS[compiler])
    cmake("--build", tree, "--target", "tickwise_collectives", "tickwise_queueing")
    cmake("--install", tree, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    source = shutil.copytree(ROOT / "scenarios/embedding", tmp_path / "source")
    (source / "queue.cpp").write_text(QUEUE)
    with (source / "CMakeLists.txt").open("a") as file:
        print("add_executable(queue queue.cpp)", file=file)
        print("target_link_libraries(queue PRIVATE tickwise::kernel)", file=file)
    folder = tmp_path / "build"
    commands = build(source, folder, COMPILERS[compiler], f"-DCMAKE_PREFIX_PATH={prefix}")
    check_examples(folder)
    subprocess.run([folder / "queue"], check=True)
    assert "-std=gnu++23" not in commands["host_simulator.cpp"]
    assert not any(map(has_our_flags, commands.values()))


@pytest.mark.deep
def test_as_a_subdirectory(tmp_path):
    (tmp_path / "queue.cpp").write_text(QUEUE)
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 4.4)
        project(user CXX)
        add_subdirectory("{ROOT}" tickwise)
        add_executable(queue queue.cpp)
        target_link_libraries(queue PRIVATE tickwise::kernel)
    """)
    folder = tmp_path / "build"
    commands = build(tmp_path, folder)
    subprocess.run([folder / "queue"], check=True)
    assert not has_our_flags(commands["queue.cpp"])
    assert {path.name for path in folder.rglob("*.a")} == {
        "libtickwise_core.a",
        "libtickwise_kernel.a",
    }
    assert "Python" not in (folder / "CMakeCache.txt").read_text().replace(
        "the Python extension", ""
    )
    cmake("--install", folder, "--prefix", tmp_path / "installed")
    assert not (tmp_path / "installed").exists()
