(class_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name body: (_) @body) @interface
(trait_declaration name: (_) @name body: (_) @body) @interface
(enum_declaration name: (_) @name body: (_) @body) @type
(function_definition name: (_) @name body: (_) @body) @function
(method_declaration name: (_) @name body: (_) @body) @method
(method_declaration name: (_) @name !body) @method @prototype
(assignment_expression
  left: (variable_name (name) @name)
  right: [(anonymous_function body: (_) @body) (arrow_function)]) @function

(const_declaration (const_element . (name) @name)) @constant
(enum_case name: (_) @name) @constant
(function_call_expression
  function: (name) @_define
  arguments: (arguments . (argument [(string . (string_content) @name .) (encapsed_string . (string_content) @name .)]))
  (#eq? @_define "define")) @constant
(property_declaration (property_element name: (variable_name (name) @name))) @field
(property_promotion_parameter name: (variable_name (name) @name)) @field

(attribute_list) @attribute
