"""A value that is worked out when it is first needed."""

from collections.abc import Callable
from threading import Lock
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Deferred(Generic[T]):
    """Once it has its value it forgets how it got it, and pickling gets the value: no rows travel along."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make, self._lock = make, Lock()

    def get(self) -> T:
        with self._lock:
            value = self._make()
            self._make = _giving(value)
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return ready, (self.get(),)


def ready(value: T) -> Deferred[T]:
    return Deferred(_giving(value))


def _giving(value: T) -> Callable[[], T]:
    return lambda: value
