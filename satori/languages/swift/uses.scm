(call_expression) @use.application
(constructor_expression constructed_type: (user_type (type_identifier) @use.new . (type_arguments)? .))
[(function_declaration) (protocol_function_declaration) (init_declaration)] @use.function

(lambda_literal) @use.block
(parameter name: (simple_identifier) @use.local)
(lambda_parameter name: (simple_identifier) @use.local)
(pattern bound_identifier: (simple_identifier) @use.local)
(if_statement bound_identifier: (simple_identifier) @use.local)
(guard_statement bound_identifier: (simple_identifier) @use.local)

[(class_declaration) (protocol_declaration)] @use.type
