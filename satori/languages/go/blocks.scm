; Subtests
(call_expression
  function: (selector_expression field: (_) @_method)
  arguments: (argument_list . (_) @name . (func_literal parameters: (_) @_parameters body: (_) @body))
  (#eq? @_method "Run")
  (#match? @_parameters "\\*testing\\.[TB]\\)")) @test

; Ginkgo
(call_expression
  function: (identifier) @_form
  arguments: (argument_list . (interpreted_string_literal) @name (func_literal body: (_) @body) .)
  (#match? @_form "^[FPX]?(Describe|Context|When|It|Specify)$")) @test
