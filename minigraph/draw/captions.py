"""What one step did, in words."""

from minigraph.draw import steps, values
from minigraph.records.run import Run


def step_caption(run: Run, index: int) -> str:
    """The stepper in web/stepper.js says the same."""
    step = run.steps[index]
    heading = f"Step {index + 1:,} of {len(run.steps) + run.steps_dropped:,}"
    start = f"{', '.join(filter(None, [heading, steps.place(step)]))}: {step.op}"
    if step.variable:
        before, after = values.exact(step.before, "no value"), values.exact(step.after)
        return f"{start} changes {step.variable} from {before} to {after}"
    return f"{start} gives {values.label_texts(step.outputs)[0]}" if step.outputs else start
