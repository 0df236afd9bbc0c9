"""The default graph's collections, and the operations that initialise the variables in them."""

from collections.abc import Sequence
from typing import Any

from minigraph.core.context import executing_eagerly
from minigraph.core.graph import get_default_graph
from minigraph.ops.effects import group
from minigraph.ops.variables import GraphKeys, Variable


def add_to_collection(name: str, value: object) -> None:
    get_default_graph().add_to_collection(name, value)


def get_collection(key: str, scope: str | None = None) -> list[Any]:
    return get_default_graph().get_collection(key, scope)


def get_collection_ref(key: str) -> list[Any]:
    return get_default_graph().get_collection_ref(key)


def global_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


def trainable_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


def local_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(GraphKeys.LOCAL_VARIABLES, scope)


def variables_initializer(var_list: Sequence[Variable], name: str = "init") -> Any:
    """An operation that gives each of these variables its initial value."""
    if executing_eagerly():
        return None
    return group([variable.initializer for variable in var_list], name=name)


def global_variables_initializer() -> Any:
    """An operation that initialises the variables that exist now. Later ones are left out."""
    return variables_initializer(global_variables())


def local_variables_initializer() -> Any:
    return variables_initializer(local_variables())
