(module (assignment left: (identifier) @name right: (lambda body: (_) @body)) @function)
; Also in any branch of a top-level `if` or `try`.
(module [
  (assignment left: (identifier) @name) @constant
  (if_statement [(block (assignment left: (identifier) @name) @constant)
                 (_ (block (assignment left: (identifier) @name) @constant))])
  (try_statement [(block (assignment left: (identifier) @name) @constant)
                  (_ (block (assignment left: (identifier) @name) @constant))])
])
