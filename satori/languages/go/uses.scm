(package_clause (package_identifier) @use.package)
(import_spec) @use.import
[(function_declaration) (func_literal) (method_elem)] @use.function
(method_declaration) @use.method
(type_spec) @use.type
(type_alias) @use.type_alias
(struct_type) @use.struct
(interface_type) @use.interface
[
  (block) (if_statement) (for_statement) (expression_switch_statement) (expression_case) (communication_case)
  (default_case) (type_case)
] @use.block
(type_switch_statement) @use.type_switch
(const_declaration) @use.constants
(var_spec) @use.variables
[(short_var_declaration) (receive_statement)] @use.short_variables
(range_clause) @use.range
(assignment_statement) @use.assignment
(return_statement (expression_list) @use.handed_on)
(call_expression) @use.call
(type_conversion_expression) @use.conversion
(composite_literal) @use.composite
(literal_value) @use.elements
