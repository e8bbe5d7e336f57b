(function_call_expression function: [(name) @use.call (qualified_name (name) @use.member_call)])
(member_call_expression name: (name) @use.member_call)
(nullsafe_member_call_expression name: (name) @use.member_call)
(scoped_call_expression name: (name) @use.member_call)
(object_creation_expression . [(name) (qualified_name)] @use.new)
(attribute . [(name) (qualified_name)] @use.new)

(base_clause [(name) (qualified_name)] @use.base)
(class_interface_clause [(name) (qualified_name)] @use.base)
(use_declaration [(name) (qualified_name)] @use.base)

(namespace_use_declaration) @use.use
(require_expression) @use.include
(require_once_expression) @use.include
(include_expression) @use.include
(include_once_expression) @use.include
