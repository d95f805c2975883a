"""What `weaver serve` does by the clock. Each is called several times a minute, and decides whether it is due."""

from collections.abc import Callable

from weaver.api import Workspace

JOBS: dict[str, Callable[[Workspace], object]] = {}
