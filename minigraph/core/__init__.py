"""The engine. It knows how to build, prune and run a graph, and no operation by heart.

Read it in this order:

    tensor, operation, graph    what building makes
    plan, executor              what a run does
    session, factories          who keeps plans and variables, and where sessions come from
    hooks                       how to watch it all

The other modules are the vocabulary of these: dtypes, shapes, values, errors, context.
"""
