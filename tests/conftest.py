import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from toolkits import nvcc_for

from nvwrap.launch.locate import wheel_libraries

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")

NVWRAP = str(Path(sys.executable).with_name("nvwrap"))
AMBIENT = ("NVWRAP_", "NVCC_", "GITHUB_", "GITLAB_", "CI", "TF_BUILD", "FORCE_COLOR", "NO_COLOR", "CLICOLOR", "MAKE")


def pytest_addoption(parser):
    parser.addoption("--bless", action="store_true", help="write the golden cases' renderings and fixed sources")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path_factory):
    """No test sees the developer's settings or state, or the CI service that runs it."""
    for name in list(os.environ):
        if name.startswith(AMBIENT):
            monkeypatch.delenv(name)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # each call of nvwrap would compile all of it
    monkeypatch.setenv("NVWRAP_STATE_DIR", str(tmp_path_factory.mktemp("state")))
    monkeypatch.setenv("NVWRAP_DEBUG", "1")
    # A shell starts a background job with these ignored, and the programs that tests interrupt would inherit that.
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


class Workspace:
    """A user's project folder, with nvwrap on PATH."""

    def __init__(self, root):
        self.root = root
        self.env = {"PATH": os.pathsep.join([str(Path(NVWRAP).parent), os.environ["PATH"]])}

    def use(self, release="13"):
        self.env["NVWRAP_NVCC"] = nvcc = nvcc_for(release)
        if folder := wheel_libraries(nvcc):  # for the tests that run a wheel's nvcc without nvwrap
            self.env["LIBRARIES"] = f'"-L{folder}"'
        return self

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def run(self, *command, cwd=".", input=b"", **env):
        """Runs a command to its end. Its stdout and stderr are bytes."""
        env = os.environ | self.env | env
        return subprocess.run(command, cwd=self.root / cwd, env=env, input=input, capture_output=True, timeout=600)

    def nvwrap(self, *args, **options):
        return self.run(NVWRAP, *args, **options)


@pytest.fixture
def workspace(tmp_path):
    root = tmp_path / "project"
    root.mkdir()
    return Workspace(root)
