"""Which model and vector store a session uses, from its environment."""

import os
import re
from collections.abc import Mapping

from msgspec import Struct

from satori import profiles
from satori.errors import Invalid

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class Runtime(Struct, frozen=True):
    """Each runtime has its own index of a repository, so vectors of two models never meet."""

    provider: str
    model: str = ""  # A hub name, or an absolute folder.
    dimension: int = 0  # 0 is the model's own.
    store: str = "lancedb"


def runtime_from(env: Mapping[str, str], cwd: str) -> Runtime:
    profile = choice(env, "SATORI_RUNTIME_PROFILE", ("offline",))

    def named(name: str) -> str:
        # Many shells hold the bare names for other programs.
        return name if profile and not env.get(f"SATORI_{name}") and env.get(name) else f"SATORI_{name}"

    provider = choice(env, named("EMBEDDING_PROVIDER"), ("potion", "none")) or "potion"
    store = choice(env, named("VECTOR_STORE_PROVIDER"), ("lancedb",)) or "lancedb"
    if provider == "none":
        return Runtime(provider)
    model = env.get(named("EMBEDDING_MODEL"), "").strip() or profiles.load("models")["default"]
    folder = os.path.join(cwd, os.path.expanduser(model))
    # The default is never looked for in the working directory, where a repository could plant a model of that name.
    if model not in profiles.load("models")["pins"] and (not _HUB_NAME.fullmatch(model) or os.path.isdir(folder)):
        model = os.path.realpath(folder)
    variable = named("EMBEDDING_OUTPUT_DIMENSION")
    dimension = env.get(variable, "").strip()
    if dimension and not re.fullmatch(r"[1-9][0-9]{0,4}", dimension):
        raise Invalid(f"{variable} is {dimension[:50]!r}. Set it to a positive whole number, or unset it.")
    return Runtime(provider, model, int(dimension or 0), store)


def choice(env: Mapping[str, str], name: str, choices: tuple[str, ...]) -> str:
    value = env.get(name, "").strip().lower()
    if value and value not in choices:
        raise Invalid(
            f"{name} is {value[:50]!r}, which this version lacks. Set it to {' or '.join(choices)}, or unset it."
        )
    return value
