(call_expression . (simple_identifier) @use.call)
(callable_reference . (simple_identifier) @use.call)
(infix_expression . (_) . (simple_identifier) @use.member_call)
(call_expression
  . (navigation_expression . (this_expression) (navigation_suffix (simple_identifier) @use.self_call)))
(call_expression
  . (navigation_expression . (_) @_receiver (navigation_suffix (simple_identifier) @use.member_call))
  (#not-eq? @_receiver "this"))

(delegation_specifier
  [(user_type (type_identifier) @use.base)
   (constructor_invocation (user_type (type_identifier) @use.base))
   (explicit_delegation (user_type (type_identifier) @use.base))])
