(call_expression function: [(identifier) @use.call (generic_function function: (identifier) @use.call)])
(instance_expression . [(type_identifier) @use.new (generic_type type: (type_identifier) @use.new)])

; A method needs no brackets to be called, so every selection counts.
(field_expression field: (identifier) @use.member_call)
(infix_expression operator: (identifier) @use.member_call)

(extends_clause [(type_identifier) @use.base (generic_type type: (type_identifier) @use.base)])

[(block) (lambda_expression)] @use.block
[(parameter name: (identifier) @use.local) (binding name: (identifier) @use.local)]
(lambda_expression parameters: (identifier) @use.local)
(val_definition pattern: (identifier) @use.local)
