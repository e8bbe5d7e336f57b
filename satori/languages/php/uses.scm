(namespace_definition) @use.namespace
(namespace_use_declaration) @use.use
[(require_expression) (require_once_expression) (include_expression) (include_once_expression)] @use.include
(comment) @use.comment

[(class_declaration) (interface_declaration) (trait_declaration) (enum_declaration)] @use.class
(anonymous_class) @use.anonymous_class
(anonymous_class body: (_) @use.anonymous_body)
(use_declaration) @use.traits
(property_declaration) @use.property
(const_element) @use.constant
(enum_case) @use.case

(function_definition) @use.function
(method_declaration) @use.method
[(anonymous_function) (arrow_function)] @use.closure
(property_hook) @use.hook
(return_statement) @use.return
(yield_expression) @use.yield

; What is assigned in one of these may not hold after it.
[(compound_statement) (colon_block) (case_statement) (default_statement) (else_clause) (else_if_clause)] @use.block
(if_statement body: (expression_statement) @use.block)
(match_conditional_expression) @use.block
[(while_statement) (do_statement) (for_statement)] @use.loop
(foreach_statement) @use.foreach
(global_declaration) @use.global
(catch_clause) @use.catch
[(assignment_expression) (reference_assignment_expression)] @use.assignment
(augmented_assignment_expression operator: "??=") @use.fallback
(binary_expression operator: "instanceof") @use.instanceof

(binary_expression operator: "|>") @use.pipe
[
  (function_call_expression)
  (member_call_expression)
  (nullsafe_member_call_expression)
  (scoped_call_expression)
] @use.call
(object_creation_expression) @use.new
(attribute) @use.attribute
(array_creation_expression . (_) . (array_element_initializer . [(string) (encapsed_string)] .) .) @use.pair
