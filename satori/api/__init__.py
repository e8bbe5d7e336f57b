"""Everything that Satori can do, as typed functions that know no protocol.

An operation is `function(workspace, actor, request) -> reply`. It first checks what the `Actor` may do, and no other
folder checks that. `operations.perform` runs one, and turns any error into a reply.
"""
