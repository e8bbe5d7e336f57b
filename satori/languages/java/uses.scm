(package_declaration) @use.package
(import_declaration) @use.import
(module_declaration) @use.module

[(class_declaration) (interface_declaration) (enum_declaration) (record_declaration) (annotation_type_declaration)]
  @use.class
(object_creation_expression (class_body) @use.anonymous_class)
(enum_constant (class_body) @use.anonymous_class)
[(method_declaration) (constructor_declaration) (compact_constructor_declaration) (annotation_type_element_declaration)]
  @use.method
(lambda_expression) @use.lambda
[(block) (for_statement) (catch_clause) (switch_block) (switch_rule) (try_with_resources_statement)] @use.block

[(field_declaration) (constant_declaration) (local_variable_declaration)] @use.variables
(resource) @use.resource
(catch_formal_parameter) @use.caught
(enhanced_for_statement) @use.for_each
(instanceof_expression) @use.instanceof
[(type_pattern) (record_pattern_component)] @use.pattern

(return_statement) @use.return
(cast_expression value: [(lambda_expression) (method_reference)]) @use.cast
(assignment_expression right: [(lambda_expression) (method_reference)]) @use.assignment

(method_invocation) @use.call
(object_creation_expression) @use.new
(explicit_constructor_invocation) @use.constructor_call
(enum_constant) @use.enum_constant
(method_reference) @use.method_reference
[(annotation) (marker_annotation)] @use.annotation
