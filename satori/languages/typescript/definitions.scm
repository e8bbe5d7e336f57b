; What TypeScript adds to JavaScript's definitions.

(abstract_class_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name body: (_) @body) @interface
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name body: (_) @body) @type
(enum_body name: (_) @name @constant)
(enum_assignment name: (_) @name) @constant
(internal_module name: (_) @name body: (_) @body) @module
(module name: (_) @name body: (_) @body) @module

(function_signature name: (_) @name) @function @prototype
(abstract_method_signature name: (_) @name) @method @prototype
(method_signature name: (_) @name) @method @prototype
(property_signature name: (_) @name type: (type_annotation (function_type))) @method @prototype
(property_signature name: (_) @name) @field
(public_field_definition name: (_) @name) @field
; A constructor's parameter with a modifier is a field too.
(required_parameter [(accessibility_modifier) (override_modifier) "readonly"] pattern: (identifier) @name) @field
(optional_parameter [(accessibility_modifier) (override_modifier) "readonly"] pattern: (identifier) @name) @field

(variable_declarator name: (identifier) @name value: [(as_expression) (satisfies_expression)]) @constant
(ambient_declaration (_ (variable_declarator name: (identifier) @name) @constant))
(ambient_declaration (statement_block (_ (variable_declarator name: (identifier) @name) @constant)))
(internal_module body: (statement_block (_ (variable_declarator name: (identifier) @name) @constant)))
(module body: (statement_block (_ (variable_declarator name: (identifier) @name) @constant)))
