"""The two exceptions that leave this package, and the one that ends a check."""


class ClassroomError(Exception):
    """A course, a folder or a request cannot be used. The message says why."""


class CheckFailed(AssertionError):
    """A check did not pass. Raised only under nbgrader, which counts exceptions."""


class Mistake(BaseException):
    """Ends a check. It is no `Exception`, so an answer's `except` clause cannot swallow it."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name, self.message = name, message
