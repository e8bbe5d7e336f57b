(function_item name: (_) @name body: (_) @body) @function
(function_signature_item name: (_) @name) @function @prototype
(struct_item name: (_) @name body: (field_declaration_list)? @body) @class
(union_item name: (_) @name body: (_) @body) @class
(trait_item name: (_) @name body: (_) @body) @interface
(enum_item name: (_) @name body: (_) @body) @type
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type @prototype
(impl_item type: (_) @name body: (_)) @scope
; `mod name;` only points to another file.
(mod_item name: (_) @name body: (_) @body) @module
(macro_definition name: (_) @name) @macro

(const_item name: (_) @name) @constant
(static_item name: (_) @name) @constant
(enum_variant name: (_) @name) @constant
(field_declaration name: (_) @name) @field

(attribute_item) @attribute

; Macros in item position that wrap items. In a function, the same shape is a template for code elsewhere.
(source_file
  [(macro_invocation (token_tree) @nested) (expression_statement (macro_invocation (token_tree) @nested))]
  (#match? @nested "\\b(fn|struct|enum|union|trait|type|const|static|macro_rules|mod|use|impl)\\b"))
(declaration_list
  (macro_invocation (token_tree) @nested)
  (#match? @nested "\\b(fn|struct|enum|union|trait|type|const|static|macro_rules|mod|use|impl)\\b"))
