"""TensorFlow's names: those of version 1 in `v1`, and those of version 2 in `v2`.

To add a name, import it in the module of its namespace and put it in that module's `__all__`.
Editors and type checkers read the same lines. A new namespace is a new module, named in the
`__all__` of its version.
"""


def __dir__() -> list[str]:
    return ["v1", "v2"]
