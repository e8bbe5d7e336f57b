(class_declaration name: (_) @name body: (_) @body) @class
(record_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name body: (_) @body) @interface
(annotation_type_declaration name: (_) @name body: (_) @body) @interface
(enum_declaration name: (_) @name body: (_) @body) @type
(module_declaration name: (_) @name body: (_) @body) @module

(method_declaration name: (_) @name body: (_) @body) @method
(method_declaration name: (_) @name !body) @method @prototype
(constructor_declaration name: (_) @name body: (_) @body) @method
(compact_constructor_declaration name: (_) @name body: (_) @body) @method
(annotation_type_element_declaration name: (_) @name) @method @prototype

(enum_constant name: (_) @name) @constant
(constant_declaration declarator: (variable_declarator name: (_) @name)) @constant
(field_declaration declarator: (variable_declarator name: (_) @name)) @field
; A compact source file has the members of its class at the top level.
(program (local_variable_declaration declarator: (variable_declarator name: (_) @name)) @field)
(record_declaration
  parameters: (formal_parameters
    [(formal_parameter name: (_) @name) (spread_parameter (variable_declarator name: (_) @name))] @field))

[(annotation) (marker_annotation)] @attribute
