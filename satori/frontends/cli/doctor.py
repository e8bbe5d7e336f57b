"""Checks the set-up, and says how to mend it."""

import argparse
import json
import os

import msgspec

from satori.core.printable import printable


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> int:
    from satori.install.doctor.report import examine  # `--help` needs none of their import time.
    from satori.install.doctor.text import lines_of

    try:
        os.getcwd()
    except FileNotFoundError:  # Only relative paths in settings depend on it.
        os.chdir("/")
    report = examine()
    print(json.dumps(msgspec.to_builtins(report)) if options.json else printable("\n".join(lines_of(report))))
    return int(report.status != "ok")
