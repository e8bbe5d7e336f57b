"""Builds the walker, and finds how each source file of a project is compiled."""

import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

LLVM = Path("/usr/lib/llvm-19")  # Older ones cannot say where in a macro's body a name is written.

# Parts that need libraries which few machines have.
_OPTIONS = (
    "CURL_ENABLE_SSL=OFF CURL_USE_LIBPSL=OFF PICKY_COMPILER=OFF BUILD_EXAMPLES=OFF BUILD_TESTING=OFF "
    "EVENT__DISABLE_OPENSSL=ON LEVELDB_BUILD_TESTS=OFF LEVELDB_BUILD_BENCHMARKS=OFF YAML_CPP_BUILD_TESTS=OFF"
)
_MEANINGFUL = ("-D", "-U", "-I", "-std=")


def walk_all(root: Path, tools: Path) -> Iterator[list[list[str]]]:
    """Yield the records of each unit that compiles without errors."""
    walker = _build_walker(tools)
    builtin = ["-resource-dir", str(LLVM / "lib/clang/19"), "-w"]
    for source, flags in sorted(_commands(root, tools).items()):
        done = subprocess.run([walker, root, source, *builtin, *flags], capture_output=True, check=False)
        if done.returncode:
            print(f"clang could not compile {source}", file=sys.stderr)
        else:
            yield [line.split("\t") for line in done.stdout.decode(errors="replace").split("\n") if line]


def _build_walker(tools: Path) -> Path:
    if not (LLVM / "include/clang-c/Index.h").exists() or not shutil.which("cmake"):
        raise RuntimeError("the C and C++ oracle needs gcc, g++, cmake and Debian's libclang-19-dev")
    tools.mkdir(parents=True, exist_ok=True)
    walker = tools / "clang-walk"
    source = Path(__file__).with_name("walk.c")
    flags = ["-O1", f"-I{LLVM}/include", f"-L{LLVM}/lib", "-lclang"]
    if not walker.exists() or walker.stat().st_mtime < source.stat().st_mtime:
        subprocess.run(["gcc", source, "-o", walker, *flags], check=True)
    return walker


def _commands(root: Path, tools: Path) -> dict[Path, list[str]]:
    """Find each file's compiler flags. Without a CMake project, every C file is compiled with none."""
    if not (root / "CMakeLists.txt").exists():
        return {source: [] for source in root.rglob("*.c")}
    # Configuring may write among the sources, so it is done on a copy.
    work = tools.resolve() / "cmake" / root.name
    copy = work / "source"
    listing = work / "build/compile_commands.json"
    if not listing.exists():
        shutil.copytree(root, copy, dirs_exist_ok=True)
        options = [f"-D{option}" for option in (*_OPTIONS.split(), "CMAKE_EXPORT_COMPILE_COMMANDS=ON")]
        subprocess.run(["cmake", "-S", copy, "-B", listing.parent, *options], check=True, capture_output=True)
    commands: dict[Path, list[str]] = {}
    for entry in json.loads(listing.read_text().replace(str(copy), str(root))):
        if (source := Path(entry["file"])).is_relative_to(root) and source.exists():
            commands.setdefault(
                source, [flag for flag in shlex.split(entry["command"]) if flag.startswith(_MEANINGFUL)]
            )
    return commands
