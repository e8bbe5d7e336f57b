; A function needs no brackets to be called or handed on, so every mention counts.
[(expression/variable) (expression/constructor)] @use.call
(infix operator: [(operator) @use.call (infix_id (variable) @use.call)])
(qualified id: [(variable) (operator) (constructor)] @use.member_call)
(function . (infix operator: [(operator) @use.skip (infix_id (variable) @use.skip)]) match: (_))

(pattern/variable) @use.local
(as bind: (variable) @use.local)
(field_pattern field: (field_name (variable) @use.local) !pattern)
(local_binds (bind name: (variable) @use.value))

(class context: (context) @use.superclasses)
(instance) @use.instance
(import) @use.module
