; RSpec, Minitest's specs, Shoulda and Rails. An example with no title belongs to its group.
(call
  !receiver
  method: (identifier) @_called
  arguments: (argument_list . (_) @name)
  block: (_) @body
  (#match? @_called
    "^([fx]?(describe|context|it|specify|example|feature|scenario)|its|test|should|shared_(examples(_for)?|context))$")) @test
(call
  receiver: (constant) @_rspec
  method: (identifier) @_form
  arguments: (argument_list . (_) @name)
  block: (_) @body
  (#eq? @_rspec "RSpec")
  (#match? @_form "^([fx]?describe|context|feature|shared_(examples(_for)?|context))$")) @test
