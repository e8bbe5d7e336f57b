(call_expression . (simple_identifier) @use.call)
(callable_reference . (simple_identifier) @use.call)
(infix_expression . (_) . (simple_identifier) @use.member_call)
(call_expression . (navigation_expression (navigation_suffix (simple_identifier) @use.member_call)))

(delegation_specifier
  [(user_type (type_identifier) @use.base)
   (constructor_invocation (user_type (type_identifier) @use.base))
   (explicit_delegation (user_type (type_identifier) @use.base))])

; A variable hides a function of its name only if it can be called.
(function_value_parameters (parameter . (simple_identifier) @use.local (function_type)))
(variable_declaration . (simple_identifier) @use.local (function_type))
