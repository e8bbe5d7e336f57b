(function_definition name: (identifier) @name body: (block) @body) @function
(class_definition name: (identifier) @name body: (block) @body) @class
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)])) @type
(decorator) @attribute

(module (assignment left: (identifier) @name right: (lambda body: (_) @body)) @function)
; Also in any branch of a top-level `if` or `try`. It is one pattern, as each that starts at the module slows all files.
(module [
  (assignment left: (identifier) @name) @constant
  (if_statement [(block (assignment left: (identifier) @name) @constant)
                 (_ (block (assignment left: (identifier) @name) @constant))])
  (try_statement [(block (assignment left: (identifier) @name) @constant)
                  (_ (block (assignment left: (identifier) @name) @constant))])
])
(class_definition body: (block (assignment left: (identifier) @name) @field))
