(class_definition name: (_) @name) @class
(object_definition name: (_) @name) @class
(trait_definition name: (_) @name) @interface
(package_object name: (_) @name) @module
(enum_definition name: (_) @name) @type
(simple_enum_case name: (_) @name) @constant
(full_enum_case name: (_) @name) @class
(type_definition name: (_) @name) @type
(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @function @prototype
(annotation) @attribute

(given_definition name: (_) @name) @constant
(given_definition !name return_type: (_) @name) @constant
(extension_definition (parameters (parameter type: (_) @name)) @_receiver (#not-match? @_receiver "^.\\s*using\\b")) @scope

(val_definition
  pattern: [(identifier) @name (identifiers (identifier) @name) (tuple_pattern (identifier) @name)]) @field
(var_definition
  pattern: [(identifier) @name (identifiers (identifier) @name) (tuple_pattern (identifier) @name)]) @field
(val_declaration name: (_) @name) @field
(var_declaration name: (_) @name) @field
(class_parameter ["val" "var"] name: (_) @name) @field
(class_definition "case" (class_parameters (class_parameter name: (_) @name) @field))
(full_enum_case (class_parameters (class_parameter name: (_) @name) @field))
