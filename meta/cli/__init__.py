"""The `meta` program. A command reads its options, calls the library and prints.

`meta --help` imports every command's module, so those import the library inside their functions.
`options` and `output` are public to plugins.
"""
