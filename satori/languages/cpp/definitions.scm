; Added to C's query.
(class_specifier name: (_) @name body: (_) @body) @class
(namespace_definition name: (_) @name body: (_) @body) @module
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @interface

(export_declaration (declaration declarator: (_) @name) @constant)
(template_declaration (declaration declarator: (_) @name) @constant)
; Constructors, destructors and conversions, which have no type.
(field_declaration_list (declaration declarator: (_) @name) @field)
