"""The members that Lombok generates.

The reader records only the annotations. What they make depends on `lombok.config`, so it is worked out when asked.
"""
