(command name: (command_name (word) @use.call))
; These run their first argument.
(command name: (command_name) @_runner . argument: (word) @use.call (#any-of? @_runner "trap" "run" "time"))
(command name: (command_name) @_source . argument: (_) @use.import (#any-of? @_source "source" "."))
