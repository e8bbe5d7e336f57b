"""Has one module per compiler. Each has SUBJECTS, a list of `Subject`, and `truth(root, tools) -> Truth`.

`root` holds a subject's files and is only read. `tools` is a folder for what the oracle must install or build.
"""
