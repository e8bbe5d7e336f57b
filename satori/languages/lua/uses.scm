(function_call
  name: [
    (identifier) @use.call
    (dot_index_expression field: (_) @use.member_call)
    (method_index_expression method: (_) @use.member_call)])
(function_call name: (identifier) @_require arguments: (arguments . (string content: (_) @use.import_name)) (#eq? @_require "require"))

[(function_definition) (for_statement) (do_statement) (while_statement) (if_statement)] @use.block
(parameters name: (identifier) @use.local)
(for_generic_clause (variable_list name: (identifier) @use.local))
(variable_declaration (assignment_statement) @use.declaration)
