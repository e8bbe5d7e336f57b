"""Traces Ruby's calls with `TracePoint` while each subject's own tests run. Only the sites that ran are judged.

It needs a C compiler, and Debian 12's `ruby-dev` with the packages in `_SUITES`. The tests run in a copy, and
without a network.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.graph.truth import Subject, Truth

SUBJECTS = [
    Subject("liquid", "ruby", "debsrc", "ruby-liquid/bookworm", "5.4.0-3"),
    Subject("pry", "ruby", "debsrc", "pry/trixie", "0.15.2-1"),
    Subject("redmine", "ruby", "debsrc", "redmine/bookworm", "5.0.4-5+deb12u1"),
    Subject("mail", "ruby", "debsrc", "ruby-mail/trixie", "2.8.1+dfsg1-2", held_out=True),
]


class _Suite(NamedTuple):
    packages: str  # Of Debian.
    tests: tuple[str, ...] = ()  # Patterns for Minitest's files. Without any, RSpec finds its own.


_SUITES = {
    "liquid": _Suite("ruby-minitest", ("test/integration/**/*_test.rb", "test/unit/**/*_test.rb")),
    "pry": _Suite("ruby-rspec ruby-coderay ruby-method-source"),
    # Tracing is slow, so about half of the controllers' tests stand for the rest.
    "redmine": _Suite(
        "ruby-sqlite3, and all that the package redmine depends on",
        ("test/unit/*_test.rb", "test/helpers/*_test.rb", "test/functional/[a-hm-p]*_test.rb"),
    ),
    "mail": _Suite("ruby-rspec ruby-mini-mime"),
}
_PROGRAMS = Path(__file__).with_name("ruby_trace")
_OFFLINE = ("unshare", "--net", "--map-root-user")
_LOAD_TESTS = "ARGV.dup.tap { ARGV.replace(%w[--seed 1]) }.each { require File.expand_path(_1) }"
_RUN_RSPEC = "require 'rspec/core'; RSpec::Core::Runner.run(%w[--seed 1 --format progress spec])"


def truth(root: Path, tools: Path) -> Truth:
    suite = _SUITES[root.name]
    if shutil.which("ruby") is None:
        raise LookupError(f"the Ruby oracle needs ruby-dev, {suite.packages}")
    extension = _build_extension(tools.resolve() / "ruby-trace")
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(root, Path(scratch, root.name).resolve(), symlinks=True)
        trace = Path(scratch, "trace")
        settings = {"HOME": scratch, "LANG": "C.UTF-8", "RAILS_ENV": "test"}
        environment = os.environ | settings | {"TRACE_ROOT": str(copy), "TRACE_OUTPUT": str(trace)}
        if (copy / "config/application.rb").exists():
            _prepare_rails(copy, environment)
        # Debian lacks this gem, which only a few tests of speed use.
        (copy / "lib/rspec-benchmark.rb").write_text("module RSpec; module Benchmark; module Matchers; end; end; end\n")
        files = sorted(str(path) for pattern in suite.tests for path in copy.glob(pattern))
        folders = [f"-I{folder}" for folder in (extension, copy / "lib", copy / "test", copy / "spec")]
        command = ["ruby", "-W0", *folders, f"-r{_PROGRAMS / 'trace.rb'}", "-e", _LOAD_TESTS if files else _RUN_RSPEC]
        traced = [*_OFFLINE, *command, *files]
        # A test that fails has still made its calls.
        subprocess.run(traced, cwd=copy, env=environment, stdin=subprocess.DEVNULL, stdout=sys.stderr)
        if not trace.exists():
            raise LookupError(f"the tests left no trace; they need {suite.packages}")
        joined = subprocess.run(["ruby", _PROGRAMS / "truth.rb", root, trace], check=True, stdout=subprocess.PIPE)
    return msgspec.json.decode(joined.stdout, type=Truth)


def _build_extension(folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    shutil.copy(_PROGRAMS / "first_calls.c", folder)
    for command in (["ruby", "-rmkmf", "-e", "create_makefile('first_calls')"], ["make"]):
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder


def _prepare_rails(application: Path, environment: dict[str, str]) -> None:
    """Give an application a database, and a Gemfile that takes whichever of its gems are installed."""
    (application / "config/database.yml").write_text('test:\n  adapter: sqlite3\n  database: "db/test.sqlite3"\n')
    gemfile = application / "Gemfile"
    installed = subprocess.run(["gem", "list", "--no-versions"], check=True, capture_output=True, text=True).stdout
    only_installed = f"def gem(name, *, **options) = (super(name, **options) if %w[{installed}].include?(name))"
    gemfile.write_text(f"{only_installed}\n{gemfile.read_text()}")
    for command in (["bundle", "lock", "--local"], ["ruby", "bin/rails", "db:migrate"]):
        subprocess.run([*_OFFLINE, *command], cwd=application, env=environment, check=True, stdout=subprocess.DEVNULL)
