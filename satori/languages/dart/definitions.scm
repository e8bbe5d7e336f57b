(class_definition (interface) name: (_) @name body: (_) @body) @interface
(class_definition name: (_) @name body: (_) @body) @class
(class_definition (mixin_application_class . (identifier) @name)) @class
(mixin_declaration (identifier) @name (class_body) @body) @interface
(enum_declaration name: (_) @name body: (_) @body) @type
(extension_declaration name: (_) @name body: (_) @body) @class
(extension_declaration !name "on" . class: (_) @name) @scope
(extension_type_declaration name: (_) @name body: (_) @body) @class
(type_alias (type_identifier) @name . (type_parameters)? . ["=" (formal_parameter_list)]) @type

; A body is the sibling of its signature.
(function_signature name: (_) @name) @function
(getter_signature name: (_) @name) @function
(setter_signature name: (_) @name) @function
(operator_signature "operator" . _ @name) @function
(constructor_signature (identifier) @name . (formal_parameter_list)) @function
(constant_constructor_signature (identifier) @name . (formal_parameter_list)) @function
(factory_constructor_signature (identifier) @name . (formal_parameter_list)) @function
(redirecting_factory_constructor_signature (identifier) @name . (formal_parameter_list)) @function

(enum_constant name: (_) @name) @constant
(static_final_declaration . (identifier) @name . (function_expression) .) @function
(initialized_identifier . (identifier) @name . (function_expression) .) @function
(initialized_variable_definition name: (_) @name value: (function_expression)) @function
(static_final_declaration . (identifier) @name) @constant
(program (initialized_identifier_list (initialized_identifier . (identifier) @name) @constant))
(declaration (initialized_identifier_list (initialized_identifier . (identifier) @name) @field))
(representation_declaration name: (_) @name) @field

(annotation) @attribute
