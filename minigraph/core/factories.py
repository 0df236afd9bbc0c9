"""Where sessions come from: options, then the one factory that accepts them, then its session."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

from minigraph.core.errors import InternalError, NotFoundError
from minigraph.core.executor import execute
from minigraph.core.plan import Fetch, Plan, State, Values
from minigraph.core.tensor import Tensor
from minigraph.support.settings import ConfigProto

PLANS_KEPT = 256


@dataclass(frozen=True)
class SessionOptions:
    target: str = ""
    config: ConfigProto | None = None


class DirectSession:
    """Does the work of a `Session` in this process. It keeps the variables and the plans."""

    def __init__(self) -> None:
        state: State = {}

        @lru_cache(PLANS_KEPT)  # the same fetches and fed tensors get the same plan again
        def plan_for(fetches: tuple[Fetch, ...], fed: frozenset[Tensor]) -> Plan:
            return Plan(state, fetches, fed)

        self.state = state
        self.plan_for = plan_for

    def run(self, plan: Plan, feeds: Values) -> Values:
        return execute(plan, feeds)

    def close(self) -> None:
        self.plan_for.cache_clear()
        self.state.clear()


class SessionFactory(ABC):
    """Makes the sessions for one kind of target. Subclass it, and `register` an instance."""

    registered: ClassVar[dict[str, "SessionFactory"]] = {}
    sessions_created: ClassVar[int] = 0

    @abstractmethod
    def accepts_options(self, options: SessionOptions) -> bool: ...

    @abstractmethod
    def new_session(self, options: SessionOptions) -> DirectSession: ...

    @staticmethod
    def register(name: str, factory: "SessionFactory") -> None:
        """A name that is registered again is replaced, so a notebook cell can be run twice."""
        if not isinstance(factory, SessionFactory):
            raise TypeError(f"Register an instance of a SessionFactory subclass, not {factory!r}.")
        SessionFactory.registered[name] = factory

    @staticmethod
    def unregister(name: str) -> None:
        SessionFactory.registered.pop(name, None)

    @staticmethod
    def get_factory(options: SessionOptions) -> "SessionFactory":
        factories = SessionFactory.registered
        willing = [name for name, factory in factories.items() if factory.accepts_options(options)]
        if len(willing) == 1:
            return factories[willing[0]]
        asked = f"registered for the given session options: {{target: {options.target!r}}}."
        listing = f"Registered factories are {{{', '.join(factories)}}}."
        if not willing:
            advice = "Leave the target empty, or register a factory that accepts it."
            raise NotFoundError.because(f"No session factory {asked} {listing}", advice)
        advice = f"Unregister all but one of {', '.join(willing)}."
        raise InternalError.because(f"Multiple session factories {asked} {listing}", advice)


class DirectSessionFactory(SessionFactory):
    def accepts_options(self, options: SessionOptions) -> bool:
        return options.target == ""

    def new_session(self, options: SessionOptions) -> DirectSession:
        return DirectSession()


SessionFactory.register("DIRECT_SESSION", DirectSessionFactory())


def new_session(options: SessionOptions) -> DirectSession:
    factory = SessionFactory.get_factory(options)
    session = factory.new_session(options)
    if not isinstance(session, DirectSession):
        name = type(factory).__name__
        raise TypeError(f"{name}.new_session must return a DirectSession, not {session!r}.")
    SessionFactory.sessions_created += 1
    return session
