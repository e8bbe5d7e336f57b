; ExUnit's groups. Its tests are in definitions.scm, since each is compiled to a function of the module.
(call target: (identifier) @_form (arguments . (string) @name) (do_block) @body (#eq? @_form "describe")) @test
