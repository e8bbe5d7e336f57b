"""Sets Satori up in the user's coding agents. Every edit is rehearsed before the first is made."""

import argparse
import functools
import os
import re

from satori import profiles
from satori.api.migrations import migrate
from satori.core.errors import Invalid, NotFound
from satori.frontends.cli.report import say, show_diffs, show_jobs, tell
from satori.install import choices, models
from satori.install.clients.catalog import CLIENTS, Client
from satori.install.clients.job import Job
from satori.install.clients.record import (
    ClientRecord,
    Wishes,
    editing_record,
    load_record,
    remove_empty_folders,
    save_record,
)
from satori.install.clients.selection import (
    CHOICES,
    client_names,
    default_clients,
    guidance_in_use,
    is_installed,
    named,
    wishes_for,
)
from satori.install.editing.editor import Editor
from satori.install.venvs import lifecycle
from satori.launcher.state import state_root
from satori.launcher.variables import MEMORY, ON
from satori.models.variables import ENVIRONMENT, KEYS, RERANKER, Variables, config_path
from satori.models.vector_config import credentials_from, vector_config_from


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    clients = f"{', '.join(CHOICES)}; repeat it or use commas (default: those detected)"
    add("--client", action="extend", type=client_names, metavar="NAME", help=clients)
    add("--runtime", choices=("offline", "voyage"), help="local models (default), or Voyage's API")
    reranker = "add the local reranker, which takes seconds a search (default: none, or Voyage's with --runtime voyage)"
    add("--reranker", nargs="?", const="lateon", choices=("lateon", "none"), help=reranker)
    add("--ollama-model", type=_model_name, metavar="NAME", help="embed with this model of Ollama")
    add("--vector-store", choices=("lancedb", "milvus"), help="default: lancedb; milvus needs MILVUS_ADDRESS")
    add(
        "--profile",
        choices=tuple(profiles.load("profiles")),
        help="what is indexed: sets it in this repository's satori.toml",
    )
    guidance = functools.partial(
        parser.add_mutually_exclusive_group().add_argument, dest="guidance", action="store_const"
    )
    guidance("--no-guidance", const=False, help="keep Satori's lines out of AGENTS.md, CLAUDE.md and the like")
    guidance("--guidance", const=True, help="write them after all")
    memory = "add the tools for notes and leases; notes are kept in a repository's .satori/notes"
    add("--memory", action=argparse.BooleanOptionalAction, help=memory)
    add("--dry-run", action="store_true", help="show the diff, and change nothing")
    hook = functools.partial(parser.add_mutually_exclusive_group().add_argument, dest="hook", action="store_const")
    hook("--install-guidance-hook", const=True, help="add a start hook to Codex and Claude Code")
    hook("--no-guidance-hook", const=False, help="take that hook out again")
    add("--from", dest="source", metavar="SOURCE", help="a wheel, git URL or checkout for the agents to run")
    parser.set_defaults(refuse=parser.error)


def run(options: argparse.Namespace) -> int:
    if options.runtime == "voyage" and options.ollama_model:
        options.refuse("--ollama-model belongs to the offline runtime. Leave out it or --runtime voyage.")
    if not options.dry_run:
        with editing_record():
            choices.recover_choices()
    record = load_record()
    clients = _clients(options, record)
    flags = choices.Flags(options.runtime, options.reranker, options.ollama_model, options.vector_store, options.memory)
    chosen = choices.choose(flags, record)
    turns_reranker_off = choices.has_unasked_reranker(record) and not (options.reranker or options.runtime == "voyage")
    rehearsal = Editor(rehearsal=True)
    jobs, _ = _edit(rehearsal, record, clients, chosen, options)
    if not any(job.configured for job in jobs):
        show_jobs(jobs, done=False)
        return 1
    variables = choices.in_this_shell(chosen)
    remote = choices.destinations_of(chosen)
    if options.dry_run:
        show_diffs(rehearsal)
    changed = lifecycle.ensure(options.source, choices.extras_for(variables, chosen), say, options.dry_run)
    if turns_reranker_off:
        tell(choices.TURNED_OFF)
    if options.dry_run:
        show_jobs(jobs, done=False)
        _show_models(chosen, variables, remote)
        tell("A dry run: nothing was changed." if changed or rehearsal.diffs else "Nothing would change.")
        return int(any(job.problems for job in jobs))
    os.makedirs(state_root(), 0o700, exist_ok=True)
    with editing_record() as record:
        editor = Editor(rehearsal=False, before_writing=lambda: save_record(record))
        jobs, settings = _edit(editor, record, clients, chosen, options)
        remove_empty_folders(record)
    migrate()
    for path in settings:
        tell(f"Wrote {path}")
    show_jobs(jobs, done=True)
    _show_models(chosen, variables, remote)
    degraded = models.fetch_models(variables, say)
    if options.profile:
        degraded += choices.flaw_beside_the_profile()
    for line in degraded:
        tell(f"Degraded: {line}")
    changed = changed or config_path() in settings  # It decides which tools a session lists.
    titles = [job.client.title for job in jobs if job.configured and (changed or job.written or job.removed)]
    if titles:
        tell(f"Restart {_listed(titles)}. `satori doctor` checks the set-up.")
    elif not settings:
        tell("Nothing was changed.")
    return int(any(job.problems for job in jobs))


def _clients(options: argparse.Namespace, record: ClientRecord) -> list[Client]:
    clients = named(options.client) if options.client else default_clients(record)
    if not clients:
        commands = "".join(f"\n  satori install --client {c.name:<9} # {c.title}" for c in CLIENTS.values())
        raise NotFound(f"No coding agent was detected, so nothing was changed. Name yours:{commands}")
    if options.hook and not any(client.hooks for client in clients):
        raise Invalid("--install-guidance-hook is for Codex and Claude Code. Add --client codex or --client claude.")
    if not options.client:
        for client in named(["auto"]):
            if client not in clients:
                tell(f"{client.title}: left out, as before. `satori install --client {client.name}` adds it.")
    return clients


def _edit(
    editor: Editor, record: ClientRecord, clients: list[Client], chosen: dict[str, str], options: argparse.Namespace
) -> tuple[list[Job], list[str]]:
    """Make the edits. Return each client's job, and the files of settings that changed."""
    settings = []
    if choices.write_choices(editor, chosen):
        settings.append(config_path())
    record.reranker_is_opt_in = True
    if options.profile:
        path = choices.profile_path()
        if choices.write_profile(editor, path, options.profile):
            settings.append(str(path))
    if options.client:
        left_out = {client.name for client in named(["auto"]) if not is_installed(client, record)}
        record.passed_over = sorted({*record.passed_over, *left_out} - {client.name for client in clients})
    wishes = [wishes_for(client, Wishes(options.guidance, options.hook), record) for client in clients]
    unguided = [client for client, wish in zip(clients, wishes, strict=True) if wish.guidance is False]
    shared = guidance_in_use(unguided, record) if unguided else set()
    jobs = [Job(client, editor, record, shared) for client in clients]
    for job, wish in zip(jobs, wishes, strict=True):
        job.install(wish)
    return jobs, settings


def _show_models(chosen: dict[str, str], variables: Variables, remote: list[str]) -> None:
    stored = Variables({}, chosen)
    vector_config = vector_config_from(stored, os.getcwd())
    reranker = stored[RERANKER].lower()
    model = f" ({vector_config.model})" if vector_config.model else ""
    tell(f"Embeddings: {vector_config.provider}{model}. Reranker: {reranker}. Vector store: {vector_config.store}.")
    if stored.get(MEMORY, "").lower() in ON:
        tell("Memory is on. Agents' notes go to a repository's .satori/notes, and wait for `satori notes review`.")
    differing = [n for n in KEYS.values() if variables.origin(n) == ENVIRONMENT and stored.get(n) != variables[n]]
    if names := [variables.called(name) for name in differing if name.startswith("SATORI_")]:
        tell(f"This shell sets {_listed(names)}, and the environment wins over config.toml for agents started here.")
    if remote:
        tell(f"Indexing uses {_listed(remote)}, once you allow it for a repository with `satori index --yes`.")
    if "voyage" in (vector_config.provider, reranker) and not credentials_from(variables, "voyage").key:
        tell("VOYAGEAI_API_KEY is not set. Set it where your agents start: Satori never stores a key.")
    if vector_config.address.startswith("https:") and "MILVUS_TOKEN" not in variables:
        tell("MILVUS_TOKEN is not set. If the server needs it, set it where your agents start.")


def _model_name(value: str) -> str:
    if not re.fullmatch(r"\w[\w.:/@+-]{0,199}", value):
        raise argparse.ArgumentTypeError("not the name of a model. `ollama list` shows yours.")
    return value


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
