"""`satori upgrade`."""

import argparse

from satori.install.runtimes import upgrade
from satori.launcher.printable import printable


def add_flags(parser: argparse.ArgumentParser) -> None:
    about = "where to take it from, now and later (default: where this copy was installed from)"
    parser.add_argument("--from", dest="source", metavar="WHEEL|GIT_URL|CHECKOUT", help=about)


def run(options: argparse.Namespace) -> int:
    upgrade(options.source, lambda line: print(printable(line), flush=True))
    return 0
