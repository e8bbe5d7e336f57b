(SuffixExpr variable_type_function: (IDENTIFIER) @use.call . (FnCallArguments))
(FieldOrFnCall function_call: (IDENTIFIER) @use.member_call)

(ParamDecl parameter: (IDENTIFIER) @use.local)
(Statement (VarDecl variable_type_function: (IDENTIFIER) @use.local))
(PtrPayload (IDENTIFIER) @use.local)

(SuffixExpr
  (BUILTINIDENTIFIER) @builtin
  . (FnCallArguments (ErrorUnionExpr (SuffixExpr (STRINGLITERALSINGLE) @use.import)))
  (#eq? @builtin "@import"))
