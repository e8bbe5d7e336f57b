"""A front end decodes a request, calls `satori.api` and renders the reply.

`mcp/` and `cli/` are the protocols. They share the rest: `tools.py` describes the tools, `session.py` makes a call's
actor, `dispatch.py` takes the call through the API, and `render/` turns its reply into JSON or text.
"""
