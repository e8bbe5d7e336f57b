"""Reads Kotlin's scopes, bindings and references by recursive descent.

The grammar gives only the outline. It takes `a.f<T>(x)` for two comparisons, lets `!` cover `a && b`, and loses the
class after an annotation, all without an error. These modules call each other, as the parts of the syntax do.
"""
