(function_definition name: (identifier) @name body: (block) @body) @function
(class_definition name: (identifier) @name body: (block) @body) @class
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)])) @type
(decorator) @attribute

(class_definition body: (block (assignment left: (identifier) @name) @field))
