"""The files that ship with Weaver: contract files, prompts and templates."""

from pathlib import Path


def shipped(relative: str) -> str:
    package = Path(__file__).parent.parent
    # A wheel carries them under data/; a source checkout keeps them at its top level.
    root = package / "data" if (package / "data").is_dir() else package.parent
    return (root / relative).read_text(encoding="utf-8")
