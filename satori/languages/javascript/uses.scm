; TypeScript reads this file too, so it names only nodes that both grammars have.

(call_expression) @use.call
(new_expression) @use.new
(array) @use.array
(object) @use.object
(decorator) @use.decorator
(import_statement) @use.import
(export_statement) @use.export
[(lexical_declaration) (variable_declaration)] @use.variables
(assignment_expression) @use.assignment
(augmented_assignment_expression operator: ["||=" "??=" "&&="]) @use.assignment
[
  (function_declaration) (generator_function_declaration) (function_expression) (generator_function)
  (arrow_function) (method_definition)
] @use.function
[(class_declaration) (class)] @use.class
(return_statement) @use.return
[(statement_block) (for_statement) (switch_body)] @use.block
(for_in_statement) @use.loop
(for_in_statement !kind left: [(identifier) (array_pattern) (object_pattern)] @use.reused)
(catch_clause) @use.catch
[(if_statement) (ternary_expression)] @use.branch
