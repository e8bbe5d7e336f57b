(data_type name: (_) @name) @type
(newtype name: (_) @name) @type
(type_synomym name: (_) @name) @type
(type_family name: (_) @name) @type
(data_family name: (_) @name) @type
(class name: (_) @name) @interface
(instance name: (_) @name) @scope

(data_constructor constructor: [(prefix name: (_) @name) (record name: (_) @name) (infix operator: (_) @name)]) @constant
(gadt_constructor [name: (_) @name names: (binding_list name: (_) @name)]) @constant
(newtype_constructor name: (_) @name) @constant
(field name: (field_name) @name) @field

; These become one definition: a signature, and each equation after it.
(decl/signature [name: (_) @name names: (binding_list name: (_) @name)]) @constant @prototype
(decl/function name: (_) @name) @function
(decl/function . (infix operator: (_) @name) match: (_)) @function
(decl/bind name: (_) @name) @constant
(pattern_synonym (signature synonym: (constructor) @name)) @constant @prototype
(pattern_synonym
  (equation
    synonym: [
      (constructor) @name
      (apply function: [(constructor) @name (apply function: [(constructor) @name (apply function: (constructor) @name)])])
      (infix operator: (_) @name)
      (record constructor: (_) @name)])) @constant
(foreign_import (signature name: (_) @name)) @function
