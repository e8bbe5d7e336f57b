((identifier) @use.call . (selector (argument_part)))
((selector [(unconditional_assignable_selector (identifier) @use.member_call) (conditional_assignable_selector (identifier) @use.member_call)])
  . (selector (argument_part)))
((unconditional_assignable_selector (identifier) @use.member_call) . (selector (argument_part)))
(cascade_section (cascade_selector (identifier) @use.member_call) . (argument_part))
(new_expression [(type_identifier) @use.new (identifier) @use.member_call] . (type_arguments)? . (arguments))
(const_object_expression [(type_identifier) @use.new (identifier) @use.member_call] . (type_arguments)? . (arguments))
(constructor_invocation (identifier) @use.member_call)

(function_expression) @use.block
(formal_parameter (identifier) @use.local)
(initialized_variable_definition name: (identifier) @use.local)
(for_loop_parts name: (identifier) @use.local)

(superclass (type_identifier) @use.base)
(mixins (type_identifier) @use.base)
(interfaces (type_identifier) @use.base)
(mixin_application (type_identifier) @use.base)
(mixin_declaration (type_identifier) @use.base)

(uri (string_literal) @use.import)
