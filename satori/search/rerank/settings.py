"""Reads from a session's environment whether and how its searches are reranked."""

import re

from msgspec import Struct

from satori import profiles
from satori.core.errors import Invalid
from satori.core.system import usable_cores
from satori.launcher.variables import is_network_variable
from satori.models.variables import RERANKER, Variables
from satori.models.vector_config import Credentials, credentials_from, path_in

_DEPTHS = {"d32": 32, "d16": 16}


class Bounds(Struct, frozen=True):
    """Limits a rerank. A variable named SATORI_LATEON_ and a field's name, in capitals, lowers that field."""

    request_deadline_ms: int = 6000  # Both stages.
    reranker_stage_deadline_ms: int = 5000  # The second: the queue, the worker's start, the packets and the model.
    max_queue_wait_ms: int = 3000
    max_active_reranks: int = 1
    max_queued_reranks: int = 4
    intra_op_threads: int = min(usable_cores(), 4)


class RerankSettings(Struct, frozen=True):
    model: str  # A pinned name, an absolute folder, or Voyage's name for it.
    depth: int
    bounds: Bounds
    network: dict[str, str]  # The session's hub, proxy and token.
    voyage: Credentials | None = None  # If it is Voyage that reranks.


def settings_from(env: Variables, cwd: str) -> RerankSettings | None:
    provider = env.choice(RERANKER, ("lateon", "voyage", "none"))
    if provider == "none":
        return None
    if provider == "voyage":
        name = env.get("SATORI_VOYAGE_RERANK_MODEL") or profiles.load("models")["voyage_reranker"]
        return RerankSettings(name, _DEPTHS["d32"], Bounds(), {}, credentials_from(env, provider))
    model = path_in(env, "SATORI_LATEON_MODEL_PATH", cwd) if "SATORI_LATEON_MODEL_PATH" in env else None
    depth = _DEPTHS[env.choice("SATORI_LATEON_PROFILE", tuple(_DEPTHS)) or "d16"]
    bounds = Bounds(*(_lowered(env, field) for field in Bounds.__struct_fields__))
    network = {name: value for name, value in env.items() if is_network_variable(name)}
    return RerankSettings(model or profiles.load("models")["reranker"], depth, bounds, network)


def _lowered(env: Variables, field: str) -> int:
    name = f"SATORI_LATEON_{field.upper()}"
    least = 0 if field.startswith("max_") else 1
    built_in: int = getattr(Bounds(), field)
    if not (value := env.get(name)):
        return built_in
    if not re.fullmatch(r"[0-9]{1,18}", value) or int(value) < least:
        raise Invalid(f"{name} is {value[:50]!r}. Set it to a whole number from {least} to {built_in}, or unset it.")
    return min(int(value), built_in)
