; TypeScript reads this file too, so it names only nodes that both grammars have.
; A name bound to a value is captured as a constant or a field; `refine` gives it the kind of that value.

(function_declaration name: (_) @name body: (_) @body) @function
(generator_function_declaration name: (_) @name body: (_) @body) @function
(class_declaration name: (_) @name body: (_) @body) @class
(method_definition name: (_) @name body: (_) @body) @method
(decorator) @attribute

; Variables of the module.
(program (_ (variable_declarator name: (identifier) @name) @constant))
(export_statement (_ (variable_declarator name: (identifier) @name) @constant))
(variable_declarator
  name: [
    (array_pattern (identifier) @name)
    (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])
  ]) @constant

; Variables anywhere that may hold a function or a class.
(variable_declarator
  name: (identifier) @name
  value: [
    (arrow_function) (function_expression) (generator_function) (class)
    (parenthesized_expression) (assignment_expression)
    (binary_expression right: [(arrow_function) (function_expression)])
    (call_expression arguments: (arguments . [(arrow_function) (function_expression)]))
    (call_expression function: (member_expression object: [(function_expression) (parenthesized_expression)]))
  ]) @constant

(assignment_expression left: [(identifier) @name (member_expression property: (_) @name)]) @constant
(assignment_expression
  left: (subscript_expression index: (string) @name)
  right: [(arrow_function) (function_expression)]) @constant
(augmented_assignment_expression
  left: [(identifier) @name (member_expression property: (_) @name)]
  right: [(arrow_function) (function_expression)]) @constant
(export_statement "default" @name value: (_)) @constant
(pair key: (_) @name value: [(arrow_function) (function_expression) (generator_function)]) @field

; A function or class expression that no variable names still has its own name.
(function_expression name: (_) @name body: (_) @body) @function
(class name: (_) @name body: (_) @body) @class
(generator_function name: (_) @name body: (_) @body) @function
