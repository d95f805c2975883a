"""How much memory a large import takes, and whether archiving a day slows down as the years pile up.

    python benchmarks/keeping.py [import | vault] [--megabytes 200] [--years 10]

It makes its own data, and measures the real command in a process of its own.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import psutil

from weaver import Workspace

WORDS = (
    "the a of to and in we it was for on garden train Mila invoice Lisbon recipe server backup dentist tomorrow "
    "weekend budget jazz tomatoes meeting flight crème Θεσσαλονίκη привет should could maybe after before"
).split()
LAST_DAY = date(2026, 10, 3)
ENTRIES_A_DAY, TRIALS = 30, 7
chance = random.Random(7)


def sentence(words: int) -> str:
    return " ".join(chance.choices(WORDS, k=words)).capitalize() + "."


def weaver(workspace: Path, *args: object) -> tuple[float, int]:
    """Run a command, and return its seconds and its peak of resident memory in bytes."""
    command = [sys.executable, "-P", "-m", "weaver", "-w", str(workspace), *map(str, args)]
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"WEAVER_EMBEDDINGS": "off"})
    if sys.platform == "win32":
        while process.poll() is None:
            peak = max(peak, process.memory_info().peak_wset)
            time.sleep(0.01)
        status = process.returncode
    else:
        _, status, usage = os.wait4(process.pid, 0)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if status:
        sys.exit(f"weaver {args[0]} failed.")
    return time.perf_counter() - began, peak


def conversations(seconds_apart: float) -> Iterator[dict[str, object]]:
    for number in range(sys.maxsize):
        start, mapping = 1_780_000_000 - number * seconds_apart, {}
        for turn in range(20):
            text = sentence(120) + " 🙂" if turn % 2 else sentence(20)
            message = {
                "author": {"role": "assistant" if turn % 2 else "user"},
                "create_time": start + turn,
                "recipient": "all",
                "content": {"content_type": "text", "parts": [text]},
            }
            mapping[f"{number}-{turn}"] = {"parent": f"{number}-{turn - 1}" if turn else None, "message": message}
        yield {"id": f"chat-{number}", "create_time": start, "current_node": f"{number}-19", "mapping": mapping}


def importing(scratch: Path, megabytes: int) -> None:
    for spread, seconds_apart in (("over years", 7200), ("all on one day", 0.1)):
        export = scratch / "conversations.json"
        with export.open("wb") as file:
            for conversation in conversations(seconds_apart):
                file.write((b"," if file.tell() else b"[") + json.dumps(conversation).encode())
                if file.tell() >= megabytes * 1_000_000:
                    break
            file.write(b"]")
        seconds, peak = weaver(Workspace.init(scratch / spread).path, "import", export)
        print(f"import of {megabytes} MB, {spread}: {peak / 1e6:.0f} MB of memory at most, {seconds:.0f} s")


def log_a_day(workspace: Path, day: date) -> None:
    ids = [f"{chance.getrandbits(32):08x}" for _ in range(ENTRIES_A_DAY)]
    lines = [f"- 09:{n:02} {('user', 'agent')[n % 2]}: {sentence(25)} ^{each}\n" for n, each in enumerate(ids)]
    (workspace / f"memory/{day}.md").write_text(f"# {day}\n\n{''.join(lines)}", encoding="utf-8")
    (workspace / "memory/ledger").mkdir(exist_ok=True)
    with (workspace / f"memory/ledger/{day:%Y-%m}.txt").open("a", encoding="utf-8") as ledger:
        ledger.write(f"{day} 4kq7d2 read rules {' '.join(ids)}\n")


def archiving(scratch: Path, years: int) -> None:
    homes = {span: Workspace.init(scratch / f"{span} years").path for span in (1, years)}
    for span, home in homes.items():
        for back in range(span * 365):
            log_a_day(home, LAST_DAY - timedelta(back))
        seconds, _ = weaver(home, "vault", "archive")
        size = sum(path.stat().st_size for path in Path(f"{home}-vault").rglob("*.pdf"))
        print(f"first archive of {span} years: {seconds:.0f} s, {size / 1e6:.0f} MB")
    times: dict[int, list[float]] = {span: [] for span in homes}
    for trial in range(1, TRIALS + 1):  # by turns, so that a busy spell falls on both
        for span, home in homes.items():
            log_a_day(home, LAST_DAY + timedelta(trial))
            times[span].append(weaver(home, "vault", "archive")[0])
    one, many = (statistics.median(times[span]) for span in (1, years))
    print(f"one new day: {one:.2f} s on 1 year, {many:.2f} s on {years}: {many / one:.2f} times (median of {TRIALS})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("only", nargs="?", choices=["import", "vault"])
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--years", type=int, default=10)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.only != "vault":
            importing(Path(scratch).resolve(), given.megabytes)
        if given.only != "import":
            archiving(Path(scratch).resolve(), given.years)


if __name__ == "__main__":
    main()
