"""What this folder's programs have in common. They are copied into a sandbox, and run on its Python."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

Json = dict[str, Any]


class Failure(Exception):
    """The server answers it with this status, and the message as `detail`."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class Episode(Protocol):
    """One attempt at one task. Each has a process to itself, since both benchmarks keep state in globals."""

    def opening(self) -> list[Json]: ...

    def step(self, action: Json) -> Json: ...

    def evaluate(self, sparse: bool) -> float | Json: ...

    def info(self) -> Json: ...


@dataclass(frozen=True)
class Environment:
    #: Raises a `Failure` that says what to install.
    check: Callable[[], None]
    task_ids: Callable[[str | None], list[str]]
    start: Callable[[str], Episode]


def missing(what: str, cure: str) -> Failure:
    return Failure(501, f"The sandbox's Python has no {what}. Install it: {cure}")


def outcome(state: list[Json], reward: float | None = None) -> Json:
    """The answer to a step. Only the last has a reward."""
    return {"state": state, "reward": reward or 0.0, "is_terminated": reward is not None, "info": {}}


def require_unfinished(is_finished: bool) -> None:
    if is_finished:
        raise Failure(400, "This episode has ended. Evaluate it, or create another instance.")
