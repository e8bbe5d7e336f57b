; Kotest: `test("adds") {}`, then `"adds" {}`, then `"A cart" should {}`.
(call_expression
  . (simple_identifier) @_called
  . (call_suffix (value_arguments . (value_argument (string_literal) @name)) (annotated_lambda) @body)
  (#match? @_called "^x?(test|context|describe|it|should|expect|feature|scenario|[Gg]iven|`?[Ww]hen`?|[Tt]hen)$")) @test
(call_expression . (string_literal) @name . (call_suffix . (annotated_lambda) @body)) @test
(infix_expression
  . (string_literal) @name
  . (simple_identifier) @_word
  . (lambda_literal) @body
  (#any-of? @_word "should" "When")) @test
