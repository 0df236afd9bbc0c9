"""The memory that a run holds, as a picture shows it. web/memory.js does the same."""

from collections import Counter

from minigraph.records.run import Run

WORTH_SHOWING = 1_000  # bytes at the peak


def shows_memory(run: Run, choice: bool | None) -> bool:
    if not run.peak_bytes or not run.steps:
        return False
    return run.peak_bytes >= WORTH_SHOWING if choice is None else choice


def bytes_held(run: Run, step: int | None) -> Counter[str]:
    """By the node that made them, at a step or else at the peak, if its step was kept."""
    if step is None and run.peak_bytes in run.bytes_alive:
        step = run.bytes_alive.index(run.peak_bytes)
    held: Counter[str] = Counter()
    for node, size, first, last in run.allocations:
        if step is not None and first <= step <= last:
            held[node] += size
    return held


def size_text(size: int) -> str:
    """
    >>> size_text(80), size_text(4000), size_text(1_234_567)
    ('80 B', '4 kB', '≈1.23 MB')
    """
    units = ["B", "kB", "MB", "GB", "TB"]
    power = min((len(str(size)) - 1) // 3, len(units) - 1)
    amount = size / 1000**power
    rounded = float(f"{amount:.3g}")
    return f"{'' if rounded == amount else '≈'}{rounded:g} {units[power]}"
