"""A run that has begun, as the hooks' events tell of it."""

from time import perf_counter
from typing import Any

from minigraph.core.hooks import Call
from minigraph.core.operation import Body, Operation
from minigraph.core.plan import Plan
from minigraph.observe.preview import hold
from minigraph.observe.run import Passes, Run, copy_of
from minigraph.observe.steps import StepRecorder


class UnderWay:
    def __init__(self, call: Call) -> None:
        self.call, self.graph_size = call, call.graph.version
        self.plan: Any = None  # the doctor's notes on it
        self.planning: float | None = None  # the part of the run's time that made a new plan
        self.stepper: StepRecorder | None = None
        self.done: int | None = None
        self.bodies: dict[Body, Passes] | None = None
        self.stopped_at: Operation | None = None
        self.executed = 0
        self.start = perf_counter()

    def went_through(self, plan: Plan, done: int) -> None:
        if plan is self.call.plan:
            self.done = done
        elif plan.body and plan.body.owner.graph is self.call.graph:
            bodies = self.bodies = self.bodies or {}
            passes = bodies.get(plan.body) or bodies.setdefault(plan.body, Passes(plan.ops))
            passes.count += 1
            passes.furthest = max(passes.furthest, done)
        else:
            return  # the function of a dataset's `map`, which is not part of this graph
        self.executed += done
        if done < len(plan.ops) and self.stopped_at is None:
            self.stopped_at = plan.ops[done]

    def as_run(self, index: int, now: float) -> Run:
        """The record of the run, which ended `now`."""
        call = self.call
        run = Run(call.graph, self.graph_size, call.location, index, now - self.start, held(call))
        if self.plan:
            run.outline, run.plan_reused = self.plan.outline, self.planning is None
            run.done, run.bodies = self.done, self.bodies
        if self.stepper:
            run.steps, run.steps_dropped = self.stepper.steps, self.stepper.dropped
            run.op_seconds = self.stepper.op_seconds
        if call.error:
            blamed = getattr(call.error, "op", None)
            failed = blamed if getattr(blamed, "graph", None) is run.graph else self.stopped_at
            run.error, run.failed = call.error, failed.name if failed else None
        return run


def held(call: Call) -> tuple[Any, ...]:
    """What `Run.held` keeps of a call."""
    values: tuple[Any, ...] = copy_of(call.fetches), hold(call.result)
    for tensor, value in call.feeds.items():
        values += tensor, hold(value)
    return values
