"""Days and periods as people name them in English: "last weekend", "since October", "in May 2023"."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

MONTHS = "january february march april may june july august september october november december".split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?"
_YEAR = r"(?:,? (?:of )?(?P<year>(?:19|20)\d\d)\b)?"
_NTH = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b"
_AMOUNTS = {"a": 1, "an": 1, "a couple of": 2, "a few": 3, "few": 3, "couple of": 2} | {
    word: n for n, word in enumerate("one two three four five six seven eight nine ten eleven twelve".split(), 1)
}
_SPAN = rf"(?P<amount>\d{{1,3}}|{'|'.join(_AMOUNTS)}) (?P<unit>day|week|month|year)s?"
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
# Weeks of a month are counted from the 1st by some and from a Monday by others, so these overlap.
_PARTS = {
    "first week": (1, 9),
    "second week": (8, 17),
    "third week": (15, 24),
    "fourth week": (22, 31),
    "last week": (22, 31),
    "first half": (1, 16),
    "second half": (15, 31),
    "early": (1, 11),
    "beginning": (1, 10),
    "start": (1, 10),
    "mid": (10, 21),
    "middle": (10, 21),
    "late": (20, 31),
    "end": (20, 31),
}
_HINT = re.compile(
    r"\d|day|night|week|month|year|quarter|morning|noon|evening|morrow"
    rf"|{'|'.join([m[:3] for m in MONTHS] + list(_SEASONS))}"
)


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    start: int = 0  # where the text names it
    end: int = 0


Days = tuple[date, date]
Match = re.Match[str]


def _months(year: int, month: int, count: int = 1) -> Days:
    def first_of(index: int) -> date:
        return date(index // 12, index % 12 + 1, 1)

    index = year * 12 + month - 1
    return first_of(index), first_of(index + count) - timedelta(1)


def _month_of(match: Match) -> int:
    return [name[:3] for name in MONTHS].index(match["month"][:3]) + 1


def _in_year(match: Match, today: date, ahead: bool, days_in: Callable[[int], Days]) -> Days:
    """With no year given, the nearest such time ahead of today, or behind it."""
    if match["year"]:
        return days_in(int(match["year"]))
    first, last = days_in(today.year)
    if ahead and last < today:
        return days_in(today.year + 1)
    return days_in(today.year - 1) if not ahead and first > today else (first, last)


def _iso(match: Match, today: date, ahead: bool) -> Days:
    return (date.fromisoformat(match[0]),) * 2 if len(match[0]) == 10 else _months(*map(int, match[0].split("-")))


def _day(match: Match, today: date, ahead: bool) -> Days:
    until = int(match.groupdict().get("until") or 0)
    month, day = _month_of(match), int(match["day"])
    return _in_year(match, today, ahead, lambda year: (date(year, month, day), date(year, month, max(day, until))))


def _part_of_month(match: Match, today: date, ahead: bool) -> Days:
    def days_in(year: int) -> Days:
        first, last = _months(year, _month_of(match))
        return first.replace(day=_PARTS[match["part"]][0]), last.replace(day=min(_PARTS[match["part"]][1], last.day))

    return _in_year(match, today, ahead, days_in)


def _named(match: Match, today: date, ahead: bool, month: int, count: int) -> Days:
    if match["lead"] in ("last", "next") and not match["year"]:
        options = [_months(today.year + shift, month, count) for shift in (-2, -1, 0, 1)]
        if match["lead"] == "next":
            return next(days for days in options if days[0] > today)
        return [days for days in options if days[1] < today][-1]
    if match["lead"] == "this" and not match["year"] and count == 1:
        return _months(today.year, month)
    return _in_year(match, today, ahead, lambda year: _months(year, month, count))


def _month(match: Match, today: date, ahead: bool) -> Days:
    if not (match["lead"] or match["year"]) and (match["month"] in ("may", "march") or match["month"] not in MONTHS):
        raise ValueError("an ordinary word, or a name")
    if not (match["lead"] or match["year"]) and match.string[match.end() :].startswith(("'s", "’s")):
        raise ValueError("a name")
    return _named(match, today, ahead, _month_of(match), 1)


def _season(match: Match, today: date, ahead: bool) -> Days:
    if not (match["lead"] or match["year"]):
        raise ValueError("not a time")
    return _named(match, today, ahead, _SEASONS[match["season"]], 3)


def _near(match: Match, today: date, ahead: bool) -> Days:
    shifts = {"day before yesterday": -2, "day after tomorrow": 2, "yesterday": -1, "last night": -1, "tomorrow": 1}
    return (today + timedelta(shifts.get(match[0], 0)),) * 2


def _unit(match: Match, today: date, ahead: bool) -> Days:
    shift, unit = {"last": -1, "previous": -1, "this": 0, "next": 1}[match["lead"]], match["unit"]
    monday = today - timedelta(today.weekday()) + timedelta(weeks=shift)
    if unit == "weekend" and not shift and not ahead and today.weekday() < 5:
        monday -= timedelta(7)
    if unit in ("week", "weekend"):
        return monday + timedelta(5 * (unit == "weekend")), monday + timedelta(6)
    size = {"month": 1, "quarter": 3, "year": 12}[unit]
    return _months(today.year, (today.month - 1) // size * size + 1 + shift * size, size)


def _weekday(match: Match, today: date, ahead: bool) -> Days:
    if match["lead"] in ("every", "each", "other", "first", "second", "third"):
        raise ValueError("a habit")
    forward = (WEEKDAYS.index(match["weekday"]) - today.weekday()) % 7
    if match["lead"] == "last":
        return (today + timedelta(forward - 7),) * 2
    if match["lead"] == "next":
        return (today + timedelta(forward or 7),) * 2
    return (today + timedelta(forward if ahead or not forward else forward - 7),) * 2


def _length(match: Match) -> timedelta:
    amount = match["amount"] or "a"
    return timedelta((_AMOUNTS.get(amount) or int(amount)) * _UNIT_DAYS[match["unit"]])


def _offset(match: Match, today: date, ahead: bool) -> Days:
    middle = today + (_length(match) if match[0].startswith("in ") else -_length(match))
    slack = timedelta(_UNIT_DAYS[match["unit"]] // 2)
    return middle - slack, middle + slack


def _stretch(match: Match, today: date, ahead: bool) -> Days:
    return (today, today + _length(match)) if "next" in match[0] else (today - _length(match), today)


def _year(match: Match, today: date, ahead: bool) -> Days:
    return _months(int(match["year"]), 1, 12)


# The more specific first: text that one form has taken is not read again.
_FORMS: tuple[tuple[str, Callable[[Match, date, bool], Days]], ...] = (
    (r"(?:19|20)\d\d-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?(?![\d-])", _iso),
    (rf"{_MONTH} (?:the )?{_NTH}(?!:)(?: ?(?:to|-|–|through) ?(?P<until>[0-3]?\d)(?:st|nd|rd|th)?\b)?{_YEAR}", _day),
    (rf"{_NTH}(?: ?(?:to|and|-|–) ?(?P<until>[0-3]?\d)(?:st|nd|rd|th)?)? (?:of )?{_MONTH}{_YEAR}", _day),
    (rf"(?P<part>{'|'.join(_PARTS)})(?: of | in | |-){_MONTH}{_YEAR}", _part_of_month),
    (
        rf"(?:(?P<lead>in|during|since|until|before|after|from|between|and|to|of|by|last|this|next) )?{_MONTH}{_YEAR}",
        _month,
    ),
    (
        rf"(?:(?P<lead>in|during|over|since|last|this|next) (?:the )?)?(?P<season>{'|'.join(_SEASONS)})\b{_YEAR}",
        _season,
    ),
    (rf"(?:past|last|next) {_SPAN}\b", _stretch),
    (r"(?:past|the last) (?P<amount>)(?P<unit>week|month|year)\b", _stretch),
    (rf"{_SPAN} ago\b", _offset),
    (rf"in {_SPAN}\b", _offset),
    (r"(?P<lead>last|previous|this|next) (?P<unit>weekend|week|month|quarter|year)\b", _unit),
    (
        r"(?:day before yesterday|day after tomorrow|yesterday|last night|tomorrow|today|tonight"
        r"|this (?:morning|afternoon|evening))\b",
        _near,
    ),
    (rf"(?:(?P<lead>\w+) )?(?P<weekday>{'|'.join(WEEKDAYS)})\b(?! (?:morning|afternoon|evening|night)s)", _weekday),
    (r"(?:in|during|since|until|before|after|of|from|between|and) (?P<year>(?:19|20)\d\d)\b(?![.,]?\d)", _year),
)


def periods(text: str, today: date, *, ahead: bool = False) -> list[Period]:
    """Every time that the text names, in order. `ahead` settles which May or Friday a bare one is."""
    lowered = "".join(character.lower()[0] for character in text)
    return sorted(_periods(lowered, today, ahead), key=lambda period: period.start) if _HINT.search(lowered) else []


def _periods(text: str, today: date, ahead: bool) -> Iterator[Period]:
    for pattern, read in _FORMS:
        for match in re.finditer(rf"(?<![\w:./-]){pattern}", text):
            try:
                first, last = read(match, today, ahead)
            except (ValueError, OverflowError):
                continue
            named = [
                match.start(group) for group in ("month", "weekday", "season", "year") if match.groupdict().get(group)
            ]
            start = min(named) if read in (_month, _weekday, _season, _year) else match.start()
            text = text[:start] + "\0" * (match.end() - start) + text[match.end() :]
            yield Period(first, last, start, match.end())


def asked_about(text: str, today: date) -> Period | None:
    """The one period that a question is about, with "since", "before" and "between" applied."""
    ahead = bool(re.search(r"(?i)\b(?:will|upcoming|coming|next|plan|schedule|book|suggest|going to)\b", text))
    ahead = ahead and not re.search(r"(?i)\b(?:did|was|were|had|since)\b", text)
    found = periods(text, today, ahead=ahead)
    if not found:
        return None
    one, two = found[0], found[-1]
    before = text[: one.start].lower().removesuffix("the ").removesuffix("last ").rstrip()
    between = text[one.end : two.start].strip().lower()
    if two is not one and between in ("and", "to", "until", "through", "-", "–"):
        # "May to June 2023": the year, named once, holds for both.
        first = (periods(text[: one.end], two.last) or [one])[0].first
        return Period(min(first, two.first), two.last, one.start, two.end)
    if re.search(r"\b(?:week|weekend|\w+day) before$", before):
        return Period(one.first - timedelta(9), one.first, one.start, one.end)
    if re.search(r"\b(?:since|after)$", before):
        return Period(one.first, max(today, one.last), one.start, one.end)
    if re.search(r"\b(?:before|until|as of|prior to)$", before):
        return Period(date.min, one.first - timedelta(1) if before.endswith("before") else one.last, one.start, one.end)
    return one
