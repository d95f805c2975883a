"""What a tool is. Calling one only plans an action; the gate decides whether that runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from weaver.base.errors import WeaverError

Arguments = dict[str, Any]


@dataclass(frozen=True)
class Action:
    summary: str  # one line
    run: Callable[[], str]
    exactly: str = ""  # all that will happen; an action that has this is external
    permission: str = ""  # the standing permission to offer, where a narrow one covers it
    always_ask: bool = False
    later: Arguments | None = None  # the arguments that mean the same at a later time, where the given ones would not


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any]  # a JSON schema
    plan: Callable[[Arguments], Action]

    def described(self) -> dict[str, Any]:
        return {"name": self.name, "description": self.description, "parameters": self.parameters}


def own_tool(name: str, description: str, plan: Callable[..., Action], *required: str, **kinds: Any) -> Tool:
    """A tool whose arguments are checked and passed by name. A kind is `str`, `int`, `list`, or a tuple of choices."""
    schemas: dict[object, Arguments] = {
        str: {"type": "string"},
        int: {"type": "integer"},
        list: {"type": "array", "items": {"type": "string"}},
    }
    properties = {key: schemas.get(kind) or {"type": "string", "enum": list(kind)} for key, kind in kinds.items()}

    def checked(arguments: Arguments) -> Action:
        given = {key: value for key, value in arguments.items() if value is not None}
        if not set(required) <= given.keys() <= kinds.keys():
            needs = f" It needs: {', '.join(required)}." if required else ""
            raise WeaverError(f"{name} takes: {', '.join(kinds)}.{needs}")
        for key, value in given.items():
            kind = str if isinstance(kinds[key], tuple) else kinds[key]
            if type(value) is not kind or (kind is list and not all(isinstance(each, str) for each in value)):
                raise WeaverError(f"`{key}` must be of the type {properties[key]['type']}.")
        return plan(**given)

    return Tool(name, description, {"type": "object", "properties": properties, "required": list(required)}, checked)
