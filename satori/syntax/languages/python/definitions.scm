(function_definition name: (identifier) @name body: (block) @body) @function
(class_definition name: (identifier) @name body: (block) @body) @class
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)])) @type
(decorator) @attribute

(module (assignment left: (identifier) @name right: (lambda body: (_) @body)) @function)
(module (assignment left: (identifier) @name) @constant)
(class_definition body: (block (assignment left: (identifier) @name) @field))

; Under a top-level `if`, `try` or `with`.
(module [(if_statement (block (assignment left: (identifier) @name) @constant))
         (try_statement (block (assignment left: (identifier) @name) @constant))
         (with_statement (block (assignment left: (identifier) @name) @constant))])
(module (if_statement (_ (block (assignment left: (identifier) @name) @constant))))
(module (try_statement (_ (block (assignment left: (identifier) @name) @constant))))
