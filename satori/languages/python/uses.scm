(call) @use.call
(assignment) @use.assignment
(function_definition) @use.function
(class_definition) @use.class
(lambda) @use.lambda
(decorator) @use.decorator
(return_statement) @use.return
(yield) @use.yield
(import_statement) @use.import
(import_from_statement) @use.import_from
(for_statement) @use.for
(as_pattern) @use.as
(case_clause) @use.case
(named_expression) @use.walrus
(global_statement) @use.global
(nonlocal_statement) @use.global
(type_alias_statement) @use.type_alias
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @use.comprehension

; A function in a table is handed on, as an argument is.
(list [(identifier) (attribute)] @use.pass)
(pair value: [(identifier) (attribute)] @use.pass)

; One that is only stored makes no edge, but it has callers that are out of sight.
(tuple [(identifier) (attribute)] @use.kept)
(set [(identifier) (attribute)] @use.kept)
(expression_list [(identifier) (attribute)] @use.kept)
