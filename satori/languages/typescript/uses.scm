; What TypeScript adds to JavaScript's uses.

[
  (function_signature) (method_signature) (abstract_method_signature) (call_signature) (construct_signature)
] @use.function
[(abstract_class_declaration) (interface_declaration)] @use.class
(type_alias_declaration) @use.type_alias
(enum_declaration) @use.enum
[(internal_module) (module)] @use.namespace
(import_alias) @use.import_alias
(nested_type_identifier module: (identifier) @use.imported_type)
(type_query (identifier) @use.imported_type)
