"""The owner's local time. A zone of None is the system's."""

import os
from datetime import date, datetime, tzinfo

from weaver.base.errors import WeaverError


def zone_named(name: str) -> tzinfo | None:
    if not name:
        return None
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise WeaverError(f'Unknown timezone "{name}" in weaver.toml. Use a name like "Europe/Lisbon".') from error


def local(moment: str | datetime, zone: tzinfo | None, *, what: str = "The time") -> datetime:
    """A time in the owner's zone. One that names no zone is already local."""
    try:
        parsed = datetime.fromisoformat(moment.strip()) if isinstance(moment, str) else moment
        if parsed.year < 1000:
            raise ValueError(parsed.year)
        return parsed.replace(tzinfo=zone) if zone and not parsed.tzinfo else parsed.astimezone(zone)
    except (ValueError, OverflowError, OSError) as error:
        raise WeaverError(f"{what} {moment!r} is not an ISO time. Write it like 2026-10-03T14:02.") from error


def now(zone: tzinfo | None) -> datetime:
    fixed = os.environ.get("WEAVER_NOW")
    return local(fixed, zone, what="WEAVER_NOW") if fixed else datetime.now().astimezone(zone)


def zone_name(zone: tzinfo | None) -> str:
    """The zone's name where the system tells it, or else its abbreviation."""
    if zone:
        return str(zone)
    name = os.environ.get("TZ") or os.path.realpath("/etc/localtime").partition("zoneinfo/")[2]
    return name.lstrip(":").rpartition("zoneinfo/")[2] or now(None).tzname() or "local time"


def days_between(earlier: str, later: str) -> int:
    return (date.fromisoformat(later) - date.fromisoformat(earlier)).days
