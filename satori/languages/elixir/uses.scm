(call) @use.application
(binary_operator operator: "|>" right: (_) @use.piped)
(unary_operator operator: "&" operand: (binary_operator operator: "/" right: (integer)) @use.reference)
(unary_operator operator: "@" operand: (call) @use.attribute)
