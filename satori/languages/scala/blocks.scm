; ScalaTest and MUnit: `test("adds") {}`, then `"A cart" should {}` and `"adds" in {}`, then `it should "add" in {}`.
(call_expression
  function: (call_expression function: (identifier) @_called arguments: (arguments . (_) @name))
  arguments: [(block) (colon_argument)] @body
  (#any-of? @_called "test" "describe" "it" "they" "ignore" "property" "Feature" "Scenario")) @test
(infix_expression
  left: [(string) @name (infix_expression right: (string) @name)]
  operator: (_) @_word
  right: [(block) (colon_argument)] @body
  (#any-of? @_word "in" "ignore" "should" "must" "can" "when" "-" ">>")) @test
