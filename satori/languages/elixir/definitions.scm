; Every definition is a macro call. Its first argument is the head, in which the rules find the name.
(call target: (identifier) @_form (arguments . (alias) @name) (#any-of? @_form "defmodule" "defimpl")) @module
(call target: (identifier) @_form (arguments . (dot) @name) (#eq? @_form "defmodule")) @module
(call target: (identifier) @_form (arguments . (alias) @name) (#eq? @_form "defprotocol")) @interface
(call
  target: (identifier) @_form
  (arguments . (_) @name)
  (#any-of? @_form "def" "defp" "defdelegate" "defn" "defnp")) @function
(call
  target: (identifier) @_form
  (arguments . (_) @name)
  (#any-of? @_form "defmacro" "defmacrop" "defguard" "defguardp")) @macro
(call target: (identifier) @_form (arguments . (string) @name) (do_block) (#any-of? @_form "test" "property")) @test

(call
  target: (identifier) @_form
  (arguments
    [(keywords (pair key: (keyword) @name) @field)
     (list [(atom) @name @field (keywords (pair key: (keyword) @name) @field)])])
  (#any-of? @_form "defstruct" "defexception"))

(unary_operator
  operator: "@"
  operand: (call target: (identifier) @_form (arguments . (_) @name))
  (#any-of? @_form "type" "typep" "opaque")) @type
(unary_operator
  operator: "@"
  operand: (call target: (identifier) @_form (arguments . (_) @name))
  (#any-of? @_form "callback" "macrocallback")) @function @prototype
(unary_operator operator: "@" operand: (call target: (identifier) @name (arguments))) @constant
