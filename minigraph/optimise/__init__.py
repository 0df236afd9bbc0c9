"""A session that rewrites each plan before it runs it: `tf.Session("optimising")`."""

from minigraph.optimise.draft import Draft
from minigraph.optimise.passes import PASSES, fold_constants, merge_duplicates, remove_identities
from minigraph.optimise.session import optimising_session

__all__ = [
    "PASSES",
    "Draft",
    "fold_constants",
    "merge_duplicates",
    "optimising_session",
    "remove_identities",
]
