(class_declaration "interface" (type_identifier) @name) @interface
(class_declaration (modifiers (class_modifier "annotation")) (type_identifier) @name) @interface
(class_declaration "enum" (type_identifier) @name) @type
(class_declaration (type_identifier) @name) @class
(object_declaration (type_identifier) @name) @class
(type_alias (type_identifier) @name) @type

; An unnamed companion lends no name: its members are written, and found, as the class's own.
(companion_object (type_identifier) @name) @class

(function_declaration (simple_identifier) @name) @function
(secondary_constructor "constructor" @name) @method

(enum_entry (simple_identifier) @name) @constant
(source_file (property_declaration (variable_declaration (simple_identifier) @name)) @constant)
(class_body (property_declaration (variable_declaration (simple_identifier) @name)) @field)
(enum_class_body (property_declaration (variable_declaration (simple_identifier) @name)) @field)
(class_parameter (binding_pattern_kind) (simple_identifier) @name) @field

(annotation) @attribute
