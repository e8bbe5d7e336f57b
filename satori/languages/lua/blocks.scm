; Busted
(function_call
  name: (identifier) @_called
  arguments: (arguments . (_) @name . (function_definition))
  (#any-of? @_called "describe" "context" "insulate" "expose" "it" "spec" "test" "pending")) @test
