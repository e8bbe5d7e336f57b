"""Runs pytest on one file and writes the functions that were called. Usage: trace_calls.py OUTPUT FILE

It runs in the suite's own environment, so it imports nothing of the benchmark.
"""

import inspect
import os
import runpy
import sys
import threading
from pathlib import Path
from types import CodeType, FrameType

_ROOT = os.getcwd() + os.sep
_TESTS = _ROOT + "tests" + os.sep
_called: set[CodeType] = set()


def _is_importing_the_product(frame: FrameType | None) -> bool:
    while frame:
        path = frame.f_code.co_filename
        if frame.f_code.co_name == "<module>" and path.startswith(_ROOT) and not path.startswith(_TESTS):
            return True
        frame = frame.f_back
    return False


def _on_call(frame: FrameType, _event: str, _argument: object) -> None:
    code = frame.f_code
    if code.co_filename.startswith(_ROOT) and code not in _called and not _is_importing_the_product(frame):
        _called.add(code)


def _is_named_function(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_NEWLOCALS) and not code.co_name.startswith("<")


def main() -> None:
    output, test_file = sys.argv[1:]
    sys.argv = ["pytest", "-q", "-p", "no:cacheprovider", "-W", "ignore", test_file]
    threading.settrace(_on_call)
    sys.settrace(_on_call)
    try:
        runpy.run_module("pytest", run_name="__main__")
    finally:
        sys.settrace(None)
        functions = (code for code in _called if _is_named_function(code) and not code.co_filename.startswith(_TESTS))
        places = {f"{code.co_filename.removeprefix(_ROOT)}:{code.co_firstlineno}" for code in functions}
        Path(output).write_text("\n".join(sorted(places)))


if __name__ == "__main__":
    main()
