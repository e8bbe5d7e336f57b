(call_expression arguments: (arguments . (_) @name . (_))) @test
(call_expression
  function: (member_expression object: (identifier) @_runtime)
  arguments: (arguments . (object) @name .)
  (#eq? @_runtime "Deno")) @test
