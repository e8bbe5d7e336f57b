(call_expression function: [(identifier) @use.call (generic_function function: (identifier) @use.call)])
(instance_expression . [(type_identifier) @use.call (generic_type type: (type_identifier) @use.call)])

; A method needs no brackets to be called, so every selection counts.
(field_expression value: (_) @_receiver field: (identifier) @use.self_call (#eq? @_receiver "this"))
(field_expression value: (_) @_receiver field: (identifier) @use.member_call (#not-eq? @_receiver "this"))
(infix_expression operator: (identifier) @use.member_call)

(extends_clause [(type_identifier) @use.base (generic_type type: (type_identifier) @use.base)])
