"""What the benchmarks share: scratch workspaces, and how much of a prompt a hit takes up."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from weaver import Item, Workspace

DATA = Path(__file__).parent / "data"


def flat(text: str) -> str:
    return " ".join(text.split())


def as_read(hit: Item) -> str:
    """A hit's text, and each quote that adds to it."""
    parts = [flat(hit.text)]
    for source in hit.sources:
        parts += [flat(source.quote)] * (flat(source.quote) not in " ".join(parts))
    return " ".join(parts)


@contextmanager
def scratch(now: str, keep: Path | None = None, settings: Path | None = None) -> Iterator[Workspace]:
    """A new workspace, with the clock stopped at `now`."""
    os.environ["WEAVER_NOW"] = now
    with tempfile.TemporaryDirectory() as folder:
        root = keep or Path(folder)
        Workspace.init(root).close()
        if settings:
            shutil.copy(settings, root / "weaver.toml")
        with Workspace(root) as workspace:
            yield workspace


def print_means(figures: dict[str, list[float]]) -> None:
    for name, values in figures.items():
        if values:
            print(f"{name:<22} {sum(values) / len(values):.3f}  (of {len(values)})")
