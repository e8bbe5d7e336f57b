[(jsx_opening_element) (jsx_self_closing_element)] @use.element
(jsx_attribute (jsx_expression) @use.attribute_value)
