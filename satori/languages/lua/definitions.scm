(function_declaration name: (_) @name) @function
(assignment_statement (variable_list name: [(identifier) (dot_index_expression) (bracket_index_expression)] @name)) @constant
(field name: [(identifier) (string)] @name value: (function_definition)) @function
(field name: [(identifier) (string)] @name value: (table_constructor)) @scope
