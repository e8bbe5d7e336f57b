import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from harness import TIMEOUT

CHECKOUT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Build the wheel from the sdist, as `build` does by default."""
    out = tmp_path_factory.mktemp("dist")
    command = [sys.executable, "-P", "-m", "build", "--no-isolation", "--outdir", out, CHECKOUT]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)
    assert done.returncode == 0, done.stdout + done.stderr
    (path,) = out.glob("*.whl")
    with zipfile.ZipFile(path) as archive:
        yield archive


def test_the_wheel_holds_the_code_and_its_data_under_one_name(wheel):
    patterns = [*(f"satori/**/*.{suffix}" for suffix in ("py", "scm", "txt", "json")), "launcher/*.*", "profiles/*.*"]
    paths = [path.relative_to(CHECKOUT).as_posix() for pattern in patterns for path in CHECKOUT.glob(pattern)]
    expected = {f"satori/{path.removeprefix('satori/')}" for path in paths}
    assert {"satori/launcher/schema.py", "satori/profiles/models.toml"} < expected
    assert any(name.endswith(".scm") for name in expected)
    assert sorted(name for name in wheel.namelist() if ".dist-info/" not in name) == sorted(expected)


def test_the_unpacked_wheel_searches_a_repository(wheel, own_world):
    # A new environment that borrows the dependencies. Nested .pth files are not read, so the checkout is out of reach.
    venv = own_world.folder / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True, timeout=TIMEOUT)
    (site,) = venv.glob("lib/*/site-packages")
    wheel.extractall(site)
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    root = own_world.repository({"cart.py": "def total():\n    return 1\n"})

    def python(*words):
        command = [venv / "bin/python", "-P", *words]
        return subprocess.check_output(command, cwd=root, env=own_world.env, text=True, timeout=TIMEOUT)

    assert python("-c", "import satori.launcher as it; print(it.__file__)").startswith(str(site))
    assert python("-m", "satori", "search", "total").startswith("1. cart.py::total (function")
    assert [host.cmdline()[0] for host in own_world.processes("satori.host")] == [str(venv / "bin/python")]
