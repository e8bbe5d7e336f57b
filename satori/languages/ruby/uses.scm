; A name alone is a call unless it is a variable.
(identifier) @use.call
(call !receiver method: (identifier) @use.self_call)
(call receiver: (_) method: (identifier) @use.member_call)
(call receiver: [(constant) (scope_resolution)] @use.new method: (identifier) @use.skip (#eq? @use.skip "new"))
(assignment left: (call method: (identifier) @use.skip))
(setter name: (identifier) @use.skip)

[(block) (do_block) (lambda)] @use.block
(method_parameters (identifier) @use.local)
(block_parameters (identifier) @use.local)
(lambda_parameters (identifier) @use.local)
(destructured_parameter (identifier) @use.local)
(optional_parameter name: (identifier) @use.local)
(keyword_parameter name: (identifier) @use.local)
(splat_parameter name: (identifier) @use.local)
(hash_splat_parameter name: (identifier) @use.local)
(block_parameter name: (identifier) @use.local)
(assignment left: (identifier) @use.local)
(operator_assignment left: (identifier) @use.local)
(left_assignment_list (identifier) @use.local)
(destructured_left_assignment (identifier) @use.local)
(rest_assignment (identifier) @use.local)
(exception_variable (identifier) @use.local)
(for pattern: (identifier) @use.local)
(in_clause pattern: (identifier) @use.local)
(array_pattern (identifier) @use.local)
(as_pattern name: (identifier) @use.local)
(keyword_pattern [value: (identifier) @use.local (hash_key_symbol) @use.local])

(superclass [(constant) (scope_resolution)] @use.base)
(call
  !receiver
  method: (identifier) @_mixin
  arguments: (argument_list [(constant) (scope_resolution)] @use.base)
  (#any-of? @_mixin "include" "prepend" "extend"))

(call
  !receiver
  method: (identifier) @_require
  arguments: (argument_list (string . (string_content) @use.import .))
  (#any-of? @_require "require" "autoload"))
(call
  !receiver
  method: (identifier) @_require
  arguments: (argument_list (string . (string_content) @use.relative_import .))
  (#eq? @_require "require_relative"))
