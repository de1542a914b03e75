import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_importing_loads_no_heavy_library():
    program = "import sys, tickwise.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"pandas", "matplotlib", "tqdm"} & set(loaded)


@pytest.mark.deep
@pytest.mark.parametrize("source", [str(ROOT), f"git+{ROOT.as_uri()}"], ids=["folder", "git"])
def test_it_installs_into_an_empty_environment(source, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path], check=True)
    subprocess.run([tmp_path / "bin/pip", "install", "--quiet", source], check=True)
    command = [tmp_path / "bin/tickwise", "net", "--k", "4", "--workload", "permutation"]
    assert "16 flows, 0 unfinished" in subprocess.check_output(command, cwd=tmp_path, text=True)
    (package,) = tmp_path.glob("lib/*/site-packages/tickwise")
    assert {"py.typed", "_native.pyi"} <= {path.name for path in package.iterdir()}
