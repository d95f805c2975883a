"""weaver.toml. A key `b` in the table `[a]` is the field `a_b`."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from weaver.base import files
from weaver.base.errors import WeaverError

DEFAULT_EMBEDDINGS = "Xenova/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Settings:
    timezone: str = ""
    capture: str = "verbatim"
    review: bool = False
    context_budget: int = 24_000
    memory_budget: int = 8_000
    memory_profile_budget: int = 1_500
    watch_quiet_seconds: int = 120
    hooks_ignore: tuple[str, ...] = ()
    vault_folder: str = ""
    vault_targets: tuple[str, ...] = ()
    vault_nightly: bool = False
    vault_font: str = ""
    model_provider: str = ""
    model_name: str = ""
    model_base_url: str = ""
    model_api_key_env: str = ""
    model_timeout: int = 120
    model_daily_tokens: int = 500_000
    model_gate: str = ""
    model_rewrite: str = ""
    model_read: str = ""
    model_judge: str = ""
    embeddings_model: str = DEFAULT_EMBEDDINGS
    embeddings_base_url: str = ""
    embeddings_api_key_env: str = ""


_LEAST = {"context_budget": 600, "memory_budget": 600, "memory_profile_budget": 600, "model_timeout": 1}
_KINDS = {
    str: "text in quotes",
    bool: "true or false",
    int: "a whole number",
    tuple: 'a list of texts, like ["a", "b"]',
}


def load(path: Path) -> Settings:
    document = files.read(path)
    if all(line.lstrip()[:1] in ("", "#") for line in document.lines):
        return Settings()
    import tomllib

    try:
        table = tomllib.loads(document.text)
    except tomllib.TOMLDecodeError as error:
        raise WeaverError(f"{path} is not valid TOML: {error}. Correct that line.") from error
    values: dict[str, Any] = {}
    for key, value in table.items():
        inner = {f"{key}.{name}": each for name, each in value.items()} if isinstance(value, dict) else {key: value}
        for name, each in inner.items():
            each = tuple(each) if isinstance(each, list) and all(isinstance(one, str) for one in each) else each
            _check(path, name, each)
            values[name.replace(".", "_")] = each
    return Settings(**values)


def _check(path: Path, name: str, value: object) -> None:
    field, known = name.replace(".", "_"), [each.name for each in fields(Settings)]
    if field not in known:
        raise WeaverError(f"{path} has an unknown setting, `{name}`. {_advice(name, known)}")
    kind = type(getattr(Settings, field))
    if type(value) is not kind:
        raise WeaverError(f"`{name}` in {path} must be {_KINDS[kind]}. Correct that line.")
    if isinstance(value, int) and value < _LEAST.get(field, 0):
        raise WeaverError(f"`{name}` in {path} must be at least {_LEAST.get(field, 0)}. Correct that line.")
    if field == "capture" and value not in ("verbatim", "personal"):
        raise WeaverError(f'`capture` in {path} must be "verbatim" or "personal". Correct that line.')


def _advice(name: str, known: list[str]) -> str:
    from difflib import get_close_matches

    last = name.rpartition(".")[2]
    if last in known:
        return f"Move `{last}` above the first [table]."
    close = get_close_matches(name.replace(".", "_"), known, 1)
    return f"Did you mean `{close[0].replace('_', '.', 1)}`?" if close else "Remove it."
