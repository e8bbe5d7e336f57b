(class_declaration declaration_kind: "extension" name: (_) @name) @scope
(class_declaration declaration_kind: "enum" name: (_) @name body: (_) @body) @type
(class_declaration name: (_) @name body: (_) @body) @class
(protocol_declaration name: (_) @name body: (_) @body) @interface
(typealias_declaration "typealias" . (type_identifier) @name) @type
(associatedtype_declaration "associatedtype" . (type_identifier) @name) @type @prototype
(macro_declaration "macro" . (simple_identifier) @name) @macro

(function_declaration name: _ @name body: (_) @body) @function
(protocol_function_declaration name: _ @name) @function @prototype
(init_declaration "init" @name) @function
(deinit_declaration "deinit" @name body: (_) @body) @function
(subscript_declaration "subscript" @name (computed_property) @body) @function

(enum_entry name: (simple_identifier) @name) @constant
(protocol_property_declaration name: (pattern bound_identifier: (_) @name)) @field
(property_declaration name: (pattern [(simple_identifier) @name (pattern (simple_identifier) @name)])) @field

(attribute) @attribute
