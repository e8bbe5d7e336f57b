[(namespace_declaration) (file_scoped_namespace_declaration)] @use.namespace
(using_directive) @use.using
(extern_alias_directive) @use.extern_alias
(ignored_directive) @use.directive
(global_attribute) @use.global_attribute
[
  (class_declaration) (struct_declaration) (record_declaration) (interface_declaration) (enum_declaration)
  (delegate_declaration) (union_declaration)
] @use.type
(extension_declaration) @use.extension
[
  (method_declaration) (constructor_declaration) (destructor_declaration) (operator_declaration)
  (conversion_operator_declaration) (indexer_declaration) (local_function_statement)
] @use.function
[(property_declaration) (event_declaration)] @use.property
(enum_member_declaration) @use.enum_member
[(lambda_expression) (anonymous_method_expression)] @use.lambda
[
  (block) (for_statement) (using_statement) (fixed_statement) (catch_clause) (switch_body) (switch_expression_arm)
  (query_expression)
] @use.block
(foreach_statement) @use.foreach
(variable_declaration) @use.variables
[(declaration_pattern) (recursive_pattern) (declaration_expression) (catch_declaration)] @use.typed_variable
[(from_clause) (join_clause) (let_clause)] @use.range_variable
(assignment_expression) @use.assignment
(return_statement) @use.return
(conditional_access_expression) @use.conditional_access
(invocation_expression) @use.call
[(object_creation_expression) (implicit_object_creation_expression)] @use.new
(constructor_initializer) @use.constructor_initializer
(attribute) @use.attribute
