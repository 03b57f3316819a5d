"""A small cache for values that never change, bounded by their total size."""

from collections import OrderedDict
from threading import Lock
from typing import Generic, TypeVar

Value = TypeVar("Value")


class SizedCache(Generic[Value]):
    """Drops the least recently used values first, but always keeps the newest."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._entries: OrderedDict[str, tuple[Value, int]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: str) -> Value | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: str, value: Value, size: int) -> None:
        with self._lock:
            self._entries[key] = (value, size)
            total = sum(size for _, size in self._entries.values())
            while total > self._capacity and len(self._entries) > 1:
                _, (_, freed) = self._entries.popitem(last=False)
                total -= freed
