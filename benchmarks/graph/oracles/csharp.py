"""Asks the .NET SDK's Roslyn about C#. A subject is one compilation, with no symbols defined and no packages."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import msgspec

from benchmarks.graph.truth import Subject, Truth

SUBJECTS = [
    Subject("newtonsoft-json", "csharp", "debsrc", "newtonsoft-json/bookworm", "6.0.8+dfsg-1.1", "Src/Newtonsoft.Json"),
    Subject("pythonnet", "csharp", "pypi", "pythonnet", "3.0.5", "src/runtime"),
    Subject("dnlib", "csharp", "debsrc", "dnlib/trixie", "2.1-3", "src", held_out=True),
]

_ENVIRONMENT = {**os.environ, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "DOTNET_CLI_TELEMETRY_OPTOUT": "1"}


def truth(root: Path, tools: Path) -> Truth:
    found = shutil.which("dotnet")
    if found is None:
        raise LookupError("the C# oracle needs `dotnet`, of SDK 8 or later, on PATH")
    dotnet = Path(found).resolve()
    command = [dotnet, _build(dotnet, tools / "csharp"), root.resolve()]
    done = subprocess.run(command, env=_ENVIRONMENT, check=True, stdout=subprocess.PIPE)
    return msgspec.json.decode(done.stdout, type=Truth)


def _build(dotnet: Path, folder: Path) -> Path:
    """Build the oracle by running the compiler directly, since a project file would want packages restored."""
    compiler = max(dotnet.parent.glob("sdk/*/Roslyn/bincore"))
    runtime = max(dotnet.parent.glob("shared/Microsoft.NETCore.App/*"))
    folder.mkdir(parents=True, exist_ok=True)
    roslyn = [shutil.copy(compiler / f"Microsoft.CodeAnalysis{part}.dll", folder) for part in ("", ".CSharp")]
    references = [f"-r:{library}" for library in (*roslyn, *runtime.glob("System*.dll"))]
    sources = Path(__file__).with_name("csharp_roslyn").glob("*.cs")
    program = folder / "oracle.dll"
    command = [dotnet, compiler / "csc.dll", "-nologo", f"-out:{program}", *references, *sources]
    subprocess.run([str(part) for part in command], env=_ENVIRONMENT, check=True)
    framework = {"name": "Microsoft.NETCore.App", "version": runtime.name}
    program.with_suffix(".runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {"framework": framework}}))
    return program
