(expression_statement
  . (identifier) @_called
  . (selector
    (argument_part
      (arguments . (argument) @name . (argument (function_expression body: (_) @body)))))
  (#any-of? @_called "test" "group" "testWidgets")) @test
