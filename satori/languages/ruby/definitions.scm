(module name: [(constant) @name (scope_resolution name: (_) @name)]) @module
(class name: [(constant) @name (scope_resolution name: (_) @name)]) @class
(singleton_class value: (constant) @name) @scope
(method name: (_) @name) @function
(singleton_method name: (_) @name) @method
(alias name: (_) @name) @function

(assignment
  left: [(constant) @name (scope_resolution name: (_) @name) (left_assignment_list (constant) @name)]) @constant
(operator_assignment left: [(constant) @name (scope_resolution name: (_) @name)] "||=") @constant

; A call with no receiver. Naming `call` or `argument_list` would slow compiling, and more patterns matching.
(_
  .
  method: (identifier) @_macro
  arguments: (_ (simple_symbol) @name)
  (#any-of? @_macro
    "attr" "attr_reader" "attr_writer" "attr_accessor"
    "cattr_reader" "cattr_writer" "cattr_accessor" "mattr_reader" "mattr_writer" "mattr_accessor" "class_attribute"
    "alias_method" "define_method" "define_singleton_method"
    "belongs_to" "has_one" "has_many" "has_and_belongs_to_many" "scope"
    "delegate" "def_delegator" "def_delegators" "def_instance_delegator" "def_instance_delegators")) @field

; A Sorbet signature stands between a method and its comment.
(_ . method: (identifier) @_macro . block: (_) (#eq? @_macro "sig")) @attribute
