"""The `- **Name:** value` fields of IDENTITY.md and USER.md."""

import re
from collections.abc import Sequence

_FIELD = re.compile(r"\s*[-*] \*\*([^*\n]{1,60}?)(?:[:：]\*\*|\*\*[:：])(.*)")
_PLACEHOLDER = re.compile(r"(?i)|[_*]{1,2}\(.*\)[_*]{1,2}|\(?(?:tbd|todo|optional|unknown|not set)\)?|…|\.\.\.")


def fields(lines: Sequence[str]) -> list[tuple[range, str, str]]:
    """Each field's rows, name and value. The value may be on the next line; a placeholder is no value."""
    found = []
    for row, line in enumerate(lines):
        if field := _FIELD.match(line):
            value, end = field[2].strip(), row + 1
            if not value and end < len(lines) and lines[end][:1].isspace() and lines[end].strip():
                value, end = lines[end].strip(), end + 1
            found.append((range(row, end), field[1], "" if _PLACEHOLDER.fullmatch(value) else value))
    return found


def name_in(lines: Sequence[str]) -> str:
    return next((value for _, field, value in fields(lines) if field.lower() == "name"), "")
