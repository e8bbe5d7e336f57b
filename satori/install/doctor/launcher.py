"""Checks the launcher and its venv, and makes a real search through them."""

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
    """Check the launcher, and also return its venv if both are sound. It is not `needed` if no client runs it."""
    path = launcher_path()
    try:
        venv = current()
    except SatoriError:
        return [failure(NAME, f"A newer Satori wrote {path}.", f"Run `{shlex.quote(str(path))} doctor`.")], None
    if not os.path.lexists(path):
        outcome = failure if needed else warning
        return [outcome(NAME, f"There is none at {path}.", "Run `satori install`.")], None
    if not read_header():
        return [failure(NAME, f"{path} is not Satori's launcher.", "Move it away, and run `satori install`.")], None
    if not venv:
        return [failure(NAME, f"The runtime that {path} names is gone, or has lost its record.", _MEND)], None
    if problem := flaw(venv):
        return [failure(NAME, f"The runtime is broken: {problem}.", _MEND)], None
    same_version = venv.version == __version__  # Another's script may differ from the one that this would write.
    if not (launcher_is_sound(venv) if same_version else os.access(path, os.X_OK)):
        return [failure(NAME, f"{path} has been changed, or may not be run.", "Run `satori install`.")], None
    checks = [ok(NAME, f"{path} runs Satori {venv.version}.")]
    if venv.checkout:
        said = f"It runs the live code of the checkout {venv.checkout}, so edits there reach your agents."
        checks.append(warning(NAME, said, "For a fixed copy, run `satori install --from` with a wheel."))
    if not same_version:
        said = f"The agents run Satori {venv.version}, but this command is {__version__}."
        remedy = f"Run `satori upgrade` if theirs is the older, or `{shlex.quote(str(path))} doctor` for its own view."
        checks.append(warning(NAME, said, remedy))
    return checks, venv


def check_search(setup: Setup, without: Mapping[str, str]) -> Iterator[Check]:
    """Give the launcher a trial. `without` switches off the models that are known to be missing or unsound."""
    try:
        trial = try_out([str(launcher_path()), "mcp"], {**setup.env, **without}, start=setup.start)
    except SatoriError as error:
        is_lost = isinstance(error, Denied) and setup.start is not Start.IN_WORKSPACE
        yield _stuck_at_home(setup.start) if is_lost else failure("search", setup.redact(error), _MEND)
        return
    except OSError as error:
        yield failure("search", f"No scratch repository could be made: {error.strerror}.", "Make room in TMPDIR.")
        return
    handshake = f"A handshake gave {count(len(trial.tools), 'tool')} in {trial.handshake_seconds * 1000:.0f} ms"
    yield ok("search", f"{handshake}; a scratch repository was indexed and searched.")
    for code, message in trial.warnings.items():
        if code == "DENSE_UNAVAILABLE":  # This command could load the model, so the venv is at fault.
            yield failure("search", setup.redact(message), _MEND)
        elif code != "WEAK_MATCH":
            yield warning("search", setup.redact(message), "Run `satori doctor` again when the machine is idle.")


def _stuck_at_home(start: Start) -> Check:
    said = "The server is started in the home folder, where a call without `path` was denied"
    if start is Start.AT_HOME:
        remedy = f"Run `satori install`, which sets {WORKSPACE} there, and restart the editor."
        return failure("search", f"{said}: the entry does not name the workspace.", remedy)
    return failure("search", f"{said}: the agents' Satori is too old to read {WORKSPACE}.", "Run `satori upgrade`.")
