"""What a word that is nowhere in the memory may have been meant as."""

import json

from weaver.base.words import is_unspaced, stems
from weaver.index.index import Index

_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "αβγδεζηθικλμνξοπρστυφχψω", "абвгдежзиклмнопрстуфхцчшщъыьэюяієї")


def corrections(index: Index, word: str) -> list[str]:
    """Indexed terms that are one slip away: a letter dropped, added, changed or swapped."""
    if not 4 <= len(word) <= 24 or not word.isalpha() or is_unspaced(word):
        return []
    letters = next((each for each in _ALPHABETS if word[0] in each), "")
    near = set()
    for cut in range(len(word) + 1):
        head, tail = word[:cut], word[cut:]
        near |= {head + tail[1:2] + tail[:1] + tail[2:], *(head + letter + tail for letter in letters)}
        if len(word) > 4:  # too many short words are a letter apart
            near |= {head + tail[1:], *(head + letter + tail[1:] for letter in letters)}
    sql = "SELECT term FROM json_each(?) JOIN vocabulary ON term = value"
    return sorted(term for (term,) in index.db.execute(sql, (json.dumps(list(set(stems(near)))),)))[:4]
