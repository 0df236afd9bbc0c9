"""Times, ratios and counts, written the way a person would say them."""

from dataclasses import dataclass

CLOSE = 1.25  # Times that cannot be told apart, and differ by less than this, are about the same.


def rounded(number: float) -> str:
    """Two significant digits, and never an exponent: 0.65, 2.5, 31, 1,200."""
    value = float(f"{number:.2g}")
    return f"{value:,.0f}" if value >= 10 else f"{value:.10f}".rstrip("0").rstrip(".")


def time_text(seconds: float) -> str:
    if seconds == 0:
        return "0 s"
    seconds = float(f"{seconds:.2g}")  # Rounded first, or 999 µs would become "1,000 µs".
    for unit, length in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= length:
            return f"{rounded(seconds / length)} {unit}"
    return f"{rounded(seconds / 1e-9)} ns"


def count_text(count: int, plural: str) -> str:
    singular = plural.removesuffix("es" if plural.endswith("ches") else "s")
    return f"{count:,} {singular if count == 1 else plural}"


@dataclass(frozen=True)
class Ratio:
    speedup: float
    is_clear: bool  # The samples tell the two strategies apart. If not, no winner is named.

    @property
    def is_close(self) -> bool:
        return 1 / CLOSE < self.speedup < CLOSE

    def __str__(self) -> str:
        if not self.is_clear:
            return f"about as fast ({self.speedup:.2f}×)" if self.is_close else "too noisy to tell"
        if self.speedup > 1:
            return f"{rounded(self.speedup)}× faster"
        return f"{rounded(1 / self.speedup)}× slower"

    def against(self, baseline: str) -> str:
        """The rest of a sentence that starts with the strategy's name."""
        if self.is_clear:
            return f"is {self} than {baseline}"
        if self.is_close:
            return f"is about as fast as {baseline} ({self.speedup:.2f}×)"
        return f"cannot be told apart from {baseline}: the samples are too noisy"
