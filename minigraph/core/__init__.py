"""The engine. It builds, prunes and runs a graph. What the operations compute is in `ops`.

Read it in this order, which docs/architecture.md follows:

    tensor, operation, graph    what building makes
    plan, executor              what a run does
    session, factories          who keeps plans and variables, and where sessions come from
    hooks                       how to watch it all

Look up dtypes, shapes, values, fetches, errors and context as you meet them. `quick` only makes
the executor's loop faster, and can be skipped.
"""
