"""Serves a model on loopback for real agents. It makes the calls that it is given, one a turn, and then ends."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockModel(ThreadingHTTPServer):
    """Keeps in `requests` those that offered tools, which is exactly what a model would have seen."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls = []
        self.requests = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def next_call(self, request):
        """Return the id, tool and arguments of the next call, or None to end."""
        if not request.get("tools"):  # Such as one for the conversation's title.
            return None
        self.requests.append(request)
        replies = replies_in(request)
        done = len(replies)
        if done == len(self.calls):
            return None
        tool, arguments = self.calls[done]
        return f"c{done}", tool, json.dumps(arguments(replies) if callable(arguments) else arguments)


def replies_in(request):
    """Return what the tools answered, in order."""
    outputs = [item["output"] for item in request.get("input", ()) if item.get("type") == "function_call_output"]
    outputs += [message["content"] for message in request.get("messages", ()) if message["role"] == "tool"]
    return [output if isinstance(output, str) else "".join(part["text"] for part in output) for output in outputs]


def _responses_events(call):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
    if call:
        item = dict(zip(("call_id", "name", "arguments"), call, strict=True))
        item |= {"type": "function_call", "namespace": "mcp__satori"}
    events = (
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    )
    return [json.dumps(event) for event in events]


def _chat_events(call):
    delta = {"content": "done"}
    reason = "stop"
    if call:
        function = {"name": f"satori_{call[1]}", "arguments": call[2]}
        delta = {"tool_calls": [{"index": 0, "id": call[0], "type": "function", "function": function}]}
        reason = "tool_calls"
    return [json.dumps({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}), "[DONE]"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        call = self.server.next_call(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        events = (_responses_events if self.path.endswith("/responses") else _chat_events)(call)
        body = "".join(f"data: {event}\n\n" for event in events).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
