"""Warnings and progress. They go to the `weaver` logger, which the command line shows on stderr."""

import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
PROGRESS_SECONDS = 2.0


def warn(message: str) -> None:
    import logging

    logging.getLogger("weaver").warning(message)


def tell(message: str) -> None:
    import logging

    logging.getLogger("weaver").info(message)


def progress(items: Sequence[T], doing: str) -> Iterator[T]:
    """Yield the items, and say how far along we are if it takes a while."""
    last = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last > PROGRESS_SECONDS:
            tell(f"{doing}: {done * 100 // len(items)}%")
            last = time.monotonic()
        yield item


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
