(function_definition name: (_) @name body: (_) @body) @function

; A script's settings. Its other variables are steps of its work.
(program (declaration_command (variable_assignment name: (variable_name) @name)) @constant)
(program (variable_assignment name: (variable_name) @name (#match? @name "^[A-Z_][A-Z0-9_]*$")) @constant)
