"""Renders leases."""

import time
from datetime import UTC, datetime

from satori.api.notes.leases import LeaseReply
from satori.core.wording import first_few, fitting, quote
from satori.extract.notes.note import spell_time
from satori.frontends.render.style import LAST_LINE_CHARS, Json, Style
from satori.notes.leases import Lease


def leases_json(reply: LeaseReply, _style: Style) -> Json:
    lease_id = reply.granted.id if reply.granted else None
    return {"granted": bool(reply.granted), "leaseId": lease_id, "leases": list(map(lease_json, reply.leases))}


def leases_text(reply: LeaseReply, _style: Style, budget: int) -> list[str]:
    lines = fitting((lease_line(lease, reply.place.root) for lease in reply.leases), budget - LAST_LINE_CHARS)
    if rest := len(reply.leases) - len(lines):
        lines.append(f"{rest} more: ask for JSON.")
    return [_title(reply), *lines]


def lease_json(lease: Lease) -> Json:
    return {
        "leaseId": lease.id,
        "holder": lease.holder,
        "scope": lease.scope,
        "expires": spell_time(datetime.fromtimestamp(lease.expires, UTC)),
        "worktree": lease.worktree,
    }


def lease_line(lease: Lease, root: str) -> str:
    seconds = max(0, round(lease.expires - time.time()))
    left = f"{seconds} s" if seconds < 120 else f"{round(seconds / 60)} min"
    line = f"{lease.id}: {quote(lease.holder)} holds {first_few(lease.scope, 5)} for {left} more"
    return line if lease.worktree == root else f"{line}, in {lease.worktree}"


def _title(reply: LeaseReply) -> str:
    match reply.request.action:
        case "list":
            return "Leases:" if reply.leases else "No leases are held."
        case "release":
            return f"Released {reply.request.lease_id}."
        case "renew":
            return "Renewed:"
        case _ if reply.granted:
            return "Granted. Renew it before it ends, and release it when you are done:"
        case _:
            return "Not granted. Wait for these to end, or work on something else:"
