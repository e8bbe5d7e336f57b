(comment) @use.comment
(field_definition) @use.documented_field
