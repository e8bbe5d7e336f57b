; A declarator is captured whole as the name; declarators.py finds the name in it, and the kind.
(function_definition declarator: (_) @name) @function
(type_definition declarator: (_) @name) @type
(field_declaration declarator: (_) @name) @field
(translation_unit (declaration declarator: (_) @name) @constant)
(declaration_list (declaration declarator: (_) @name) @constant)
(linkage_specification (declaration declarator: (_) @name) @constant)

(struct_specifier name: (_) @name body: (_) @body) @class
(union_specifier name: (_) @name body: (_) @body) @class
(enum_specifier name: (_) @name body: (_) @body) @type
(enumerator name: (_) @name) @constant

(preproc_def name: (_) @name) @macro

(attribute_declaration) @attribute
