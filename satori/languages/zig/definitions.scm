(Decl (FnProto function: (IDENTIFIER) @name) (Block) @body) @function
(Decl (FnProto function: (IDENTIFIER) @name) ";") @function @prototype
(TestDecl [(STRINGLITERALSINGLE) (IDENTIFIER)] @name (Block) @body) @test

; Types are values, so `refine` reads the kind from what is assigned.
(VarDecl variable_type_function: (IDENTIFIER) @name) @constant

(ContainerField field_member: (IDENTIFIER) @name) @field
; A bare tag of an enum or a union parses as a type.
(ContainerField . (ErrorUnionExpr (SuffixExpr . variable_type_function: (IDENTIFIER) @name .))) @constant
(VarDecl (ErrorUnionExpr (SuffixExpr (ErrorSetDecl field_constant: (IDENTIFIER) @name @constant))))
