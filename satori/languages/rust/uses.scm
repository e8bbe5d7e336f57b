(call_expression) @use.call
(struct_expression) @use.literal
(macro_invocation) @use.macro
(assignment_expression right: [(identifier) (scoped_identifier)] @use.assigned)
(closure_expression) @use.closure
(block) @use.block
(let_declaration) @use.let
[(if_expression) (while_expression)] @use.condition
(for_expression) @use.for
(match_expression) @use.match

[(function_item) (function_signature_item)] @use.function
[(struct_item) (union_item) (enum_item)] @use.struct
(enum_variant) @use.variant
(trait_item) @use.trait
(impl_item) @use.impl
(type_item) @use.alias
(associated_type) @use.associated_type
[(const_item) (static_item)] @use.constant
(macro_definition) @use.macro_rules

(mod_item) @use.module
(use_declaration) @use.use
(extern_crate_declaration) @use.extern_crate

((attribute_item) @use.attribute (#match? @use.attribute "^#.cfg[(]"))
