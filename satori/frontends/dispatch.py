"""Takes a tool call through the API: decodes its arguments, performs its operation, and renders the reply."""

import os
import threading
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from satori.api.actor import HOOK, PERSON, Actor, Cancelled, Decision, Question
from satori.api.operations import explained, perform
from satori.api.replies import Failure, Header, NeedsConsent, Notice, Reply, warning_lines
from satori.core.errors import Invalid, NextCall
from satori.core.printable import printable
from satori.core.wording import fitting, size_of
from satori.frontends.arguments import decode_arguments
from satori.frontends.render.style import MAX_REPLY_CHARS, Json, Style
from satori.frontends.search_tools import SEARCH_TOOLS
from satori.frontends.session import Session
from satori.frontends.tool import Tool
from satori.index.roots import work_tree_of
from satori.launcher.commands import NOTE_COMMANDS
from satori.source.config import nearest
from satori.source.git import sibling_worktrees

ERROR_STATUSES = ("denied", "invalid", "failed")
_MAX_MESSAGE_CHARS = 1500
_KEPT_OF_EACH_END = 500

_JSON = msgspec.json.Encoder(enc_hook=str)  # The hook is for ids.


class Answer(msgspec.Struct):
    status: str
    text: str
    warnings: list[str] = []  # Only for a shell, which prints them apart.
    has_results: bool = False  # Whatever its status.
    question: Question | None = None  # If the client can put this to its user, the call is made again with the answer.


def dispatch(
    session: Session,
    name: str,
    arguments: dict[str, Any],
    report: Callable[[dict[str, object]], None],
    cancelled: threading.Event | None = None,
    decision: Decision | None = None,
) -> Answer:
    """No exception but a cancellation gets past here."""
    as_json = arguments.get("format") == "json"
    try:
        actor = session.actor(report, cancelled or threading.Event(), decision)
        tool = SEARCH_TOOLS.get(name) or _other_tool(name, actor, session.style)
        reply = perform(tool.operation, session.workspace, actor, decode_arguments(tool, arguments))
        if not isinstance(reply, Failure):
            return _success(tool, reply, session, as_json)
    except Cancelled:
        raise
    except BaseException as error:
        reply = Failure(Header(), explained(error, name))
    if reply.error.status == "not_ready" and reply.error.next_call is None:
        place = reply.header.place
        reply.error.next_call = place.call(name, **arguments) if place else NextCall(name, arguments)
    return _failure(reply, session, as_json)


def _other_tool(name: str, actor: Actor, style: Style) -> Tool:
    """Find a tool that is imported only when it is needed."""
    from satori.frontends.tools import TOOLS

    if name in TOOLS:
        return TOOLS[name]
    if style.is_shell or any(command.tool == name for command in NOTE_COMMANDS.values()):
        actor.require_memory()
    tools: dict[str, Tool] = {}
    if actor.has_memory:
        from satori.frontends.note_tools import NOTE_TOOLS, REVIEW_TOOLS

        tools = NOTE_TOOLS | REVIEW_TOOLS if style.is_shell else NOTE_TOOLS
    if name not in tools:
        raise Invalid(f"There is no tool `{name[:50]}`. {nearest(name, TOOLS | tools)}")
    return tools[name]


def _success(tool: Tool, reply: Reply, session: Session, as_json: bool) -> Answer:
    header = reply.header
    style = session.style
    status = "invalid" if header.problem else "ok"
    if as_json:
        fields = tool.as_json(reply, style)
        if header.notes is not None:
            fields |= {"notes": header.notes, "hasMoreNotes": header.has_more_notes}
        if header.problem:
            fields["message"] = header.problem
        answer = _json_answer(status, header, fields, header.next_call, style)
    else:
        answer = _text_answer(
            status, header, session, tool.max_chars(reply, style), lambda budget: _text(tool, reply, style, budget)
        )
    answer.has_results = True
    return answer


def _text(tool: Tool, reply: Reply, style: Style, budget: int) -> list[str]:
    """The line about notes comes first, since a reply's last line is its next step."""
    if not reply.header.notes:
        return tool.as_text(reply, style, budget)
    from satori.frontends.render.notes import mentions_line

    line = printable(mentions_line(reply, style))
    return [line, *tool.as_text(reply, style, budget - len(line) - 1)]


def _failure(reply: Failure, session: Session, as_json: bool) -> Answer:
    error = reply.error
    message = session.style.respell(str(error), error.next_call)
    message = message.encode(errors="replace").decode()  # It may quote a path that is not UTF-8.
    fields = dict(error.fields)
    choices = fields.pop("choices", fields.get("candidates", ()))  # The candidates, worded for a reader.
    if as_json:
        next_call = error.next_call or reply.header.next_call
        answer = _json_answer(error.status, reply.header, {"message": message} | fields, next_call, session.style)
    else:
        line = f"{error.status}: {message}"
        if len(line) > _MAX_MESSAGE_CHARS:  # It quotes an overlong argument, and the remedy is at its end.
            line = f"{line[:_KEPT_OF_EACH_END]}…{line[-_KEPT_OF_EACH_END:]}"
        answer = _text_answer(
            error.status, reply.header, session, MAX_REPLY_CHARS, lambda budget: fitting([line, *choices], budget)
        )
    if isinstance(error, NeedsConsent):
        answer.question = error.question
    return answer


def _json_answer(status: str, header: Header, body: Json, next_call: NextCall | None, style: Style) -> Answer:
    fields: Json = {"status": status}
    if header.place:
        fields |= {"root": header.place.root, "generation": header.generation}
    if package := header.place and header.place.package:
        fields["package"] = {"name": package.name, "version": package.version, "ecosystem": package.ecosystem}
        if package.remark:
            fields["packageRemark"] = package.remark
    if header.generations:
        fields["repos"] = [{"root": root, "generation": number} for root, number in header.generations.items()]
    fields |= body
    fields["warnings"] = [{"code": each.code, "message": each.message} for each in _warnings(header, style)]
    if next_call:
        fields["recommendedNextAction"] = style.offered(next_call)
    return Answer(status, printable(_JSON.encode(fields).decode()))


def _text_answer(
    status: str, header: Header, session: Session, max_chars: int, lines_within: Callable[[int], list[str]]
) -> Answer:
    above = warning_lines(_warnings(header, session.style), max_chars)
    if from_package := header.package_lines(max_chars):
        above = from_package + above
    elif header.place and session.role not in (HOOK, PERSON):
        above = _worktree_lines(header.place.root, max_chars) + above
    lines = lines_within(max_chars - size_of(above))
    if session.style.is_shell:
        return Answer(status, printable("\n".join(lines)), above)
    return Answer(status, printable("\n".join(above + lines))[:max_chars])


def _warnings(header: Header, style: Style) -> list[Notice]:
    return [replace(each, message=style.respell(each.message, each.quoted_call)) for each in header.warnings]


def _worktree_lines(root: str, max_chars: int) -> list[str]:
    """Name the worktree that answered, if there are others: an agent may be in another one than its server."""
    top = work_tree_of(root)
    if not top or not any(os.path.isdir(other) for other in sibling_worktrees(top)):
        return []
    return fitting([f"From the worktree {top}. For another, pass `path`."], max_chars // 2)
