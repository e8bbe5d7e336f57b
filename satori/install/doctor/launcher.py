"""The launcher and its runtime, and a real search through them."""

import os
import shlex
from collections.abc import Iterator, Mapping

from satori import __version__
from satori.core.errors import Denied, SatoriError
from satori.core.wording import count
from satori.install.doctor.check import Check, failure, ok, warning
from satori.install.doctor.sessions import Setup
from satori.install.trial import Start, try_out
from satori.install.venvs.record import Venv, current, flaw, launcher_is_sound, launcher_path
from satori.launcher.managed import read_header
from satori.launcher.variables import WORKSPACE

NAME = "launcher"
_MEND = "Run `satori install` from a working copy of satori-codemap. Indexes and settings are kept."


def check_launcher(needed: bool) -> tuple[list[Check], Venv | None]:
    """Also its runtime, if both are sound and may be run. It is not `needed` if clients run other commands."""
    path = launcher_path()
    try:
        runtime = current()
    except SatoriError:
        return [failure(NAME, f"A newer Satori wrote {path}.", f"Run `{shlex.quote(str(path))} doctor`.")], None
    if not os.path.lexists(path):
        return [(failure if needed else warning)(NAME, f"There is none at {path}.", "Run `satori install`.")], None
    if not read_header():
        return [failure(NAME, f"{path} is not Satori's launcher.", "Move it away, and run `satori install`.")], None
    if not runtime:
        return [failure(NAME, f"The runtime that {path} names is gone, or has lost its record.", _MEND)], None
    if problem := flaw(runtime):
        return [failure(NAME, f"The runtime is broken: {problem}.", _MEND)], None
    same_version = runtime.version == __version__  # Another's script may differ from the one that this would write.
    if not (launcher_is_sound(runtime) if same_version else os.access(path, os.X_OK)):
        return [failure(NAME, f"{path} has been changed, or may not be run.", "Run `satori install`.")], None
    checks = [ok(NAME, f"{path} runs Satori {runtime.version}.")]
    if runtime.checkout:
        said = f"It runs the live code of the checkout {runtime.checkout}, so edits there reach your agents."
        checks.append(warning(NAME, said, "For a fixed copy, run `satori install --from` with a wheel."))
    if not same_version:
        said = f"The agents run Satori {runtime.version}, but this command is {__version__}."
        remedy = f"Run `satori upgrade` if theirs is the older, or `{shlex.quote(str(path))} doctor` for its own view."
        checks.append(warning(NAME, said, remedy))
    return checks, runtime


def check_search(setup: Setup, without: Mapping[str, str]) -> Iterator[Check]:
    """`without` switches off the models that are already known to be missing or unsound."""
    try:
        trial = try_out([str(launcher_path()), "mcp"], {**setup.env, **without}, start=setup.start)
    except SatoriError as error:
        is_lost = isinstance(error, Denied) and setup.start is not Start.IN_WORKSPACE
        yield _stuck_at_home(setup.start) if is_lost else failure("search", setup.discreet(error), _MEND)
        return
    except OSError as error:
        yield failure("search", f"No scratch repository could be made: {error.strerror}.", "Make room in TMPDIR.")
        return
    shaken = f"A handshake gave {count(len(trial.tools), 'tool')} in {trial.handshake_seconds * 1000:.0f} ms"
    yield ok("search", f"{shaken}; a scratch repository was indexed and searched.")
    for code, message in trial.warnings.items():
        if code == "DENSE_UNAVAILABLE":  # Although this command could load the model.
            yield failure("search", setup.discreet(message), _MEND)
        elif code != "WEAK_MATCH":
            yield warning("search", setup.discreet(message), "Run `satori doctor` again when the machine is idle.")


def _stuck_at_home(start: Start) -> Check:
    said = "The server is started in the home folder, where a call without `path` was denied"
    if start is Start.AT_HOME:
        remedy = f"Run `satori install`, which sets {WORKSPACE} there, and restart the editor."
        return failure("search", f"{said}: the entry does not name the workspace.", remedy)
    return failure("search", f"{said}: the agents' Satori is too old to read {WORKSPACE}.", "Run `satori upgrade`.")
