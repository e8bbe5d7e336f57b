; Added to C's query.
(class_specifier body: (_)) @use.class
(namespace_definition) @use.namespace
