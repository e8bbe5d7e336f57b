; Pest
(function_call_expression
  function: (name) @_called
  arguments: (arguments . (argument) @name . (argument [(anonymous_function body: (_) @body) (arrow_function)]))
  (#any-of? @_called "test" "it" "describe" "arch")) @test
