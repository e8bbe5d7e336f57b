"""How the host has something done in Milvus: by a child, which gets the token over its socket."""

import select
import time
from collections.abc import Callable
from typing import Literal

import msgspec
from msgspec import Struct

from satori.launcher.children import module_command
from satori.launcher.socket_child import SocketChild
from satori.launcher.state import state_root
from satori.launcher.variables import CREDENTIALS
from satori.models.vector_config import Credentials, exposed_token
from satori.store.records import StoreFailed, StoreLost

SILENCE_SECONDS = 120  # Longer than any one request may take.
_POLL_MS = 200


class Request(Struct):
    action: Literal["ping", "write", "count", "restore", "search", "drop"]
    address: str
    credentials: Credentials
    folder: str = ""  # The segment's or the draft's.
    model: str = ""  # To write, as are the next two.
    dimension: int = 0
    approximate: bool = False
    names: list[str] = []  # To drop.


class Reply(Struct):
    count: int = 0  # Of rows done since the last.
    done: bool = False
    problem: str = ""
    lost: bool = False


def is_lite(address: str) -> bool:
    """It is a local folder that Milvus Lite opens, in one process at a time."""
    return "://" not in address


def start(request: Request, seconds: float, python: str = "") -> SocketChild:
    """`python` is another interpreter that has Satori, and `seconds` the wait for any one reply."""
    if request.credentials.milvus_token and (problem := exposed_token(request.address)):
        raise StoreFailed(problem)
    own, *arguments = module_command("satori.store.milvus_child")
    env = dict.fromkeys(CREDENTIALS, "") | {"SATORI_HOME": state_root()}
    child = SocketChild([python or own, *arguments], seconds, env)
    credentials = Credentials(milvus_token=request.credentials.milvus_token, network=request.credentials.network)
    try:
        child.send(msgspec.msgpack.encode(msgspec.structs.replace(request, credentials=credentials)))
    except OSError:
        child.end()
        raise
    return child


def hear(child: SocketChild) -> Reply:
    reply = msgspec.msgpack.decode(child.receive(), type=Reply)
    if reply.problem:
        raise (StoreLost if reply.lost else StoreFailed)(reply.problem)
    return reply


def run(request: Request, advance: Callable[[int], None] = lambda _: None, python: str = "") -> None:
    """Raises StoreFailed. `advance` may raise to end it."""
    child = None
    try:
        child = start(request, SILENCE_SECONDS, python)
        waiting, heard = select.poll(), time.monotonic()
        waiting.register(child.socket, select.POLLIN)
        while time.monotonic() < heard + SILENCE_SECONDS:
            advance(0)
            if waiting.poll(_POLL_MS):
                if (reply := hear(child)).done:
                    return
                advance(reply.count)
                heard = time.monotonic()
                child.send(b"")  # It waits for this, so that no reply lies in our buffer unseen by the poll.
    except (OSError, EOFError):
        pass
    finally:
        if child:
            child.end()
    raise StoreFailed(
        f"The process that speaks with Milvus at {request.address} ended or stalled. Check the free memory and disk, "
        "then run `satori doctor`."
    )
