(function_declaration name: (_) @name body: (_) @body) @function
; Its body is in assembly, or linked in.
(function_declaration name: (_) @name !body) @function @prototype
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name
  body: (_)? @body) @method

(type_spec name: (_) @name type: (struct_type (field_declaration_list) @body)) @class
(type_spec name: (_) @name type: (interface_type "{" @body)) @interface
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(type_spec type: (struct_type (field_declaration_list (field_declaration (field_identifier) @name) @field)))
(type_spec type: (interface_type (method_elem name: (_) @name) @method @prototype))

(var_spec . name: (_) @name value: (expression_list . (func_literal body: (_) @body) .)) @function
(const_spec (identifier) @name) @constant
(var_spec (identifier) @name) @constant
