"""The second session factory, whose sessions apply passes to each new plan."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache, partial

import numpy as np

from minigraph.core.factories import PLANS_KEPT, DirectSession, SessionFactory, SessionOptions
from minigraph.core.graph import Graph
from minigraph.core.plan import Fetch, Plan, State, Values, make_step, mark_last_uses
from minigraph.core.session import Session
from minigraph.core.tensor import Tensor
from minigraph.optimise.draft import Draft
from minigraph.optimise.passes import PASSES, Pass

TARGET = "optimising"


class OptimisedPlan(Plan):
    """What is left of a plan after the passes. To the executor, folded values are more feeds."""

    def __init__(
        self,
        state: State,
        passes: Sequence[Pass],
        fetches: Sequence[Fetch],
        fed: Collection[Tensor],
    ) -> None:
        super().__init__(state, (), ())
        draft = self.draft = Draft(fetches, fed)
        for apply in passes:
            apply(draft)
        draft.drop_unused()
        self.fetches = [
            draft.stand_in(each) if isinstance(each, Tensor) else each for each in fetches
        ]
        self.fed = draft.fed.union(draft.folded)
        self.ops = draft.ops
        self.steps = [make_step(op, state) for op in self.ops]
        for step in self.steps:
            step.inputs = draft.inputs(step.op)
        mark_last_uses(self.steps, self.fetches)


class OptimisingSession(DirectSession):
    def __init__(self) -> None:
        super().__init__()
        self.passes: list[Pass] = list(PASSES)
        self.plan_for = lru_cache(PLANS_KEPT)(partial(OptimisedPlan, self.state, self.passes))

    def run(self, plan: Plan, feeds: Values) -> Values:
        assert isinstance(plan, OptimisedPlan)
        draft = plan.draft
        values = super().run(plan, draft.folded | feeds)
        for fetch in draft.fetches:
            if isinstance(fetch, Tensor) and fetch.op in draft.changes:
                # A copy, since the caller may change it, and it is a feed's or a twin's value too.
                value = np.array(values[draft.stand_in(fetch)], fetch.dtype.numpy)
                values[fetch] = value if value.ndim or value.dtype.hasobject else value[()]
        return values


class OptimisingFactory(SessionFactory):
    def accepts_options(self, options: SessionOptions) -> bool:
        return options.target == TARGET

    def new_session(self, options: SessionOptions) -> DirectSession:
        return OptimisingSession()


SessionFactory.register("OPTIMISING_SESSION", OptimisingFactory())


def optimising_session(passes: Iterable[Pass] = PASSES, graph: Graph | None = None) -> Session:
    """A `tf.Session("optimising")` that applies these passes, in order, in place of its own.

    >>> y = tf.constant(2.0) * 3.0
    >>> optimising_session([lambda draft: print(len(draft.ops), "operations")]).run(y)
    3 operations
    np.float32(6.0)
    """
    chosen = list(passes) if isinstance(passes, Iterable) else None
    if chosen is None or not all(map(callable, chosen)):
        raise TypeError(f"`passes` must be a list of functions, such as [my_pass]: got {passes!r}.")
    session = Session(TARGET, graph)
    assert isinstance(session.backend, OptimisingSession)
    session.backend.passes[:] = chosen
    return session
