"""The deadlines that tests extend exist, and are extended in the processes that tests start too."""

import subprocess
import sys
from importlib import import_module

from deadlines import DEADLINES, SECONDS


def test_each_listed_deadline_exists_and_is_extended():
    for module, names in DEADLINES.items():
        assert {name: getattr(import_module(module), name) for name in names} == dict.fromkeys(names, SECONDS)


def test_a_process_of_a_world_has_them_extended(world):
    program = "from satori.frontends.cli.hook import BRIEF_SECONDS; print(BRIEF_SECONDS)"
    printed = subprocess.check_output([sys.executable, "-P", "-c", program, "hook"], env=world.env)
    assert int(printed) == SECONDS
