"""What a puzzle asks: a graph, fetches and feeds, all made from a seed."""

import random
import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar

import minigraph.compat.v1 as tf
from minigraph.observe import Run, record, suspended

T = TypeVar("T")
_SIZES = {1: (3, 5), 2: (4, 7), 3: (4, 9)}  # level: (sources, operations)


@dataclass
class Question:
    graph: tf.Graph
    fetches: list[tf.Tensor]
    feeds: dict[tf.Tensor, float]
    run: Run


class SeededQuestion:
    """The part of a `Puzzle` that knows the question and its answer."""

    def __init__(self, seed: int = 0, level: int = 1) -> None:
        if level not in _SIZES:
            raise ValueError(f"A puzzle's level is 1, 2 or 3, not {level!r}.")
        self.seed, self.level = seed, level

    def __repr__(self) -> str:
        return f"Puzzle(seed={self.seed!r}, level={self.level})"

    @cached_property
    def question(self) -> Question:
        rng = random.Random(f"{self.seed}/{self.level}")
        with suspended():
            while not _is_interesting(question := _generate(rng, self.level), self.level):
                pass
        return question

    @property
    def call(self) -> str:
        """The line of code that the puzzle asks about."""
        names = [fetch.op.name for fetch in self.question.fetches]
        fetches = names[0] if len(names) == 1 else f"[{', '.join(names)}]"
        feeds = ", ".join(f"{t.op.name}: {value}" for t, value in self.question.feeds.items())
        return f"sess.run({fetches}, feed_dict={{{feeds}}})" if feeds else f"sess.run({fetches})"

    @property
    def solution(self) -> set[str]:
        return set(self.question.run.executed)

    def misses(self, guess: Iterable[str]) -> dict[str, str]:
        """For each node that a guess gets wrong, the engine's reason for what it did."""
        return {name: self.question.run.why(name) for name in sorted(self.solution ^ set(guess))}

    def another(self) -> Self:
        """The next seed, at this level."""
        return type(self)(self.seed + 1, self.level)

    @staticmethod
    def as_code(names: Iterable[str]) -> str:
        quoted = ", ".join(f'"{name}"' for name in sorted(names))
        return f"{{{quoted}}}" if quoted else "set()"


def _pick(rng: random.Random, options: Sequence[T]) -> T:
    # Python promises the same numbers in every version for `random()`, but not for `choice()`.
    return options[int(rng.random() * len(options))]


def _generate(rng: random.Random, level: int) -> Question:
    sources, operations = _SIZES[level]
    names = iter(string.ascii_lowercase)
    with tf.Graph().as_default() as graph:
        nodes = [tf.placeholder(tf.float32, [], next(names)) for _ in range(2 * (level > 1))]
        placeholders = list(nodes)
        while len(nodes) < sources:
            nodes.append(tf.constant(_pick(rng, [1.0, 2.0, 3.0]), name=next(names)))
        for number in range(operations):
            unused = [node for node in nodes if not node.consumers()]
            left = _pick(rng, unused if unused[0] in nodes[:sources] else nodes[-5:])
            right = _pick(rng, [node for node in nodes[-6:] if node is not left])
            waits = level == 3 and number == operations - 1
            with tf.control_dependencies([_pick(rng, nodes[sources:])] if waits else []):
                operation = _pick(rng, [tf.add, tf.subtract, tf.maximum, tf.minimum])
                nodes.append(operation(left, right, name=next(names)))
    fetches = [_pick(rng, nodes[-3:])] if level == 1 else [_pick(rng, nodes[-4:-1]), nodes[-1]]
    fed = [*placeholders, _pick(rng, nodes[sources:-4])] if level > 1 else []
    feeds = {tensor: _pick(rng, [1.0, 2.0, 5.0]) for tensor in fed}
    with record() as recording, tf.Session(graph=graph) as session:
        session.run(fetches, feeds)
    return Question(graph, fetches, feeds, recording.runs[-1])


def _is_interesting(question: Question, level: int) -> bool:
    """Whether each idea of the level changes the answer."""
    run, operations = question.run, question.graph.get_operations()
    if len(run.executed) < 4 or len(run.pruned) < 2:
        return False
    if not all(op.inputs or op.outputs[0].consumers() for op in operations):
        return False
    if level == 1:
        return True
    cut = list(question.feeds)[-1]
    above = {run.states[tensor.op.name] for tensor in cut.op.inputs}
    if "pruned" not in above or not _feeds_what_ran(cut.op, run):
        return False
    if level == 2:
        return True
    if not operations[-1].control_inputs:  # It waits for one of its own inputs.
        return False
    (awaited,) = operations[-1].control_inputs
    only_awaited = not _feeds_what_ran(awaited, run) and awaited is not question.fetches[0].op
    return "executed" in above and awaited is not cut.op and only_awaited


def _feeds_what_ran(op: tf.Operation, run: Run) -> bool:
    return any(consumer.name in run.executed for consumer in op.outputs[0].consumers())
