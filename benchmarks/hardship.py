"""Hard use that is too slow, or needs too much of the system, for the tests. Linux only.

    python benchmarks/hardship.py [kills] [full-disk] [read-only] [clock] [offline] [long-lines]

It runs in mount and network namespaces of its own (`unshare`), so it fills no real disk and has no network.
`offline` needs strace and the embedding model in its cache.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from timing import weaver

from weaver import WeaverError, Workspace

KILLS = 1_000


def command(root: Path, *args: str, stdin: str = "", **env: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(weaver(root, *args), input=stdin, capture_output=True, text=True, env=os.environ | env)
    assert "Traceback" not in done.stderr and "fault of its own" not in done.stderr, (args, done.stderr)
    return done


def check_whole(root: Path, acknowledged: list[str]) -> None:
    """One ordinary run must be all the repair that is needed."""
    done = command(root, "consolidate")
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    logs = "".join(path.read_text() for path in root.glob("memory/2*.md"))
    facts = [fact.text for fact in Workspace(root).facts(past=True)]
    assert all(logs.count(text) == 1 and facts.count(text) == 1 for text in acknowledged), "lost or doubled"
    assert len(set(facts)) == len(facts), "doubled"
    for args in (["status", "--porcelain"], ["fsck", "--no-dangling"]):
        assert subprocess.check_output(["git", "-C", root, *args], text=True) == "", args


def kills(folder: Path) -> str:
    root, dice, acknowledged, killed, started = Workspace.init(folder / "memory").path, random.Random(1), [], 0, 0
    longest = {"say": 0.15, "remember": 0.5, "consolidate": 0.6, "index": 0.4}
    while killed < KILLS:
        name, started = dice.choice(list(longest)), started + 1
        text = f"I am allergic to thing{started}x."
        if name in ("consolidate", "index"):
            acknowledged.append(Workspace(root).say(text).text)
        process = subprocess.Popen(
            weaver(root, name, *[text] * (name in ("say", "remember"))),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            began = time.monotonic()
            assert process.wait(longest[name] * dice.uniform(0.3, 1.05)) == 0, name
            longest[name] = time.monotonic() - began  # so that the kills spread over the whole of a command
            acknowledged += [text] * (name in ("say", "remember"))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
            killed, longest[name] = killed + 1, longest[name] * 1.01
            if killed % 50 == 0:
                check_whole(root, acknowledged)
    return (
        f"{killed:,} kills in {started:,} commands; all {len(acknowledged):,} acknowledged writes are there, once each"
    )


def full_disk(folder: Path) -> str:
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "none", folder], check=True)
    root, acknowledged, refused = Workspace.init(folder / "memory").path, [], 0
    for spare in range(0, 400_000, 8_192):  # so that the disk runs out at each step in turn
        with suppress(OSError), (folder / "ballast").open("wb", buffering=0) as ballast:
            ballast.write(bytes(max(shutil.disk_usage(folder).free - spare, 0)))
        for name in ("say", "remember", "consolidate", "ask"):
            text = f"I am allergic to {name}{spare}x, " + "very " * 30 + "much."
            done = command(root, name, *[text] * (name != "consolidate"))
            acknowledged += [text] * (done.returncode == 0 and name in ("say", "remember"))
            refused += done.returncode != 0
            assert done.returncode == 0 or done.stderr.splitlines()[-1].startswith("Error: "), done.stderr
        (folder / "ballast").unlink()
        check_whole(root, acknowledged)
    subprocess.run(["umount", "--lazy", folder], check=True)
    return f"{refused} commands refused with a message; all {len(acknowledged)} acknowledged writes are there"


def read_only(folder: Path) -> str:
    workspace = Workspace.init(folder / "memory")
    workspace.remember("I am allergic to kiwi.")
    workspace.say("I live in Porto.")
    workspace.close()
    for index in ("kept", "deleted"):
        subprocess.run(["mount", "--bind", "-o", "ro", workspace.path, workspace.path], check=True)
        for args in (["context"], ["ask", "kiwi"], ["search", "kiwi"], ["list"], ["today"]):
            assert "kiwi" in command(workspace.path, *args).stdout, (index, args)
        for args in (["say", "x"], ["remember", "x"], ["consolidate"]):
            assert command(workspace.path, *args).stderr.startswith("Error: "), (index, args)
        assert (
            command(workspace.path, "hook", stdin='{"hook_event_name": "UserPromptSubmit", "prompt": "hi"}').returncode
            == 0
        )
        assert "kiwi" in command(workspace.path, "hook", stdin='{"hook_event_name": "SessionStart"}').stdout, index
        subprocess.run(["umount", workspace.path], check=True)
        shutil.rmtree(workspace.path / ".weaver", ignore_errors=True)
    check_whole(workspace.path, ["I am allergic to kiwi.", "I live in Porto."])
    return "reading works, with or without an index; writing is refused with a message"


def clock(folder: Path) -> str:
    root, dice, said = Workspace.init(folder / "memory").path, random.Random(2), []
    for number in range(40):
        now = f"{dice.randint(2001, 2030)}-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}T{dice.randrange(24):02}:00"
        said.append(f"I am allergic to thing{number}x.")
        for args in (["say", said[-1]], ["consolidate"], ["context"]):
            assert command(root, *args, WEAVER_NOW=now).returncode == 0
    check_whole(root, said)
    assert said[-1] in command(root, "undo").stdout
    return "40 jumps, forwards and back; nothing lost, and undo takes the last run"


def offline(folder: Path) -> str:
    root, trace = folder / "memory", folder / "trace"
    env = os.environ | {
        "HOME": str(folder),
        "HF_HOME": os.environ.get("HF_HOME") or str(Path.home() / ".cache/huggingface"),
    }
    env |= {
        "WEAVER_EMBEDDINGS": "on",
        "OPENAI_API_KEY": "ambient",
        "ANTHROPIC_API_KEY": "ambient",
        "TAVILY_API_KEY": "ambient",
    }
    runs = """
        init, say I am allergic to kiwi., remember I live in Porto., consolidate, index, ask kiwi, ask --unasked
        kiwi, search kiwi, context, list, topics, related me, history, review, status, doctor, today, checkpoint
        here, heartbeat, refresh, cron list, approvals, chat -m hello, hook, mcp, token, serve --idle 2, connect
        claude-code, vault archive, vault verify, vault push, export, sync, undo, forget --match kiwi --yes
        --history, demo""".split(",")
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "am I allergic?"})
    for line in runs:
        traced = [
            "strace",
            "-f",
            "-qq",
            "-e",
            "trace=connect,sendto,sendmsg,sendmmsg",
            "-o",
            str(trace),
            *weaver(root, *line.split()),
        ]
        done = subprocess.run(
            traced, input=event if line.strip() == "hook" else "", capture_output=True, text=True, env=env, cwd=folder
        )
        assert "words only" not in done.stderr and "Usage:" not in done.stderr, (line, done.stderr)
        assert not re.search(r"AF_INET", trace.read_text()), (line, trace.read_text())
    return f"{len(runs)} commands, with providers' keys in the environment; none addressed any host"


def long_lines(folder: Path) -> str:
    """Four times the length must not take sixteen times as long."""
    units = [
        "a",
        " ",
        "a ",
        "[",
        "[[",
        "](",
        "[a](",
        "<",
        "<!--",
        "<weaver-",
        "<system-reminder>",
        "&",
        "*",
        "~~",
        "`",
        "#",
        "\n",
        "- ",
        ". ",
        "?",
        '"',
        "'A ",
        ",",
        "1",
        "1 ",
        "1-",
        "://",
        "@",
        "sk-",
        "eyJ",
        "password ",
        "key:",
        "my wife ",
        "May ",
        "Aa ",
        "A",
        "杭",
        "é",
        " ^",
        "\\",
        "(",
        "| ",
        "user: ",
        "if ",
        "oh ",
        "\t",
    ]
    worst = (0.0, 0.0, "")
    for number, unit in enumerate(units):
        times = []
        for size in (50_000, 200_000):
            text = f"I like {unit * (size // len(unit.encode()))} x"
            with Workspace.init(folder / f"{number}-{size}") as workspace:
                for path in ("memory/2026-01-01.md", "memory/topics/notes.md", "memory/MEMORY.md", "agent/USER.md"):
                    (workspace.path / path).parent.mkdir(exist_ok=True)
                    (workspace.path / path).write_text(f"- {text}\n", encoding="utf-8")
                began = time.process_time()
                workspace.say(text)
                for work in (workspace.consolidate, workspace.context, workspace.facts):
                    work()
                for look in (workspace.ask, workspace.search):
                    with suppress(WeaverError):
                        look(text)
                times.append(time.process_time() - began)
        print(f"  {unit!r:<22}{times[0]:>6.2f} s {times[1]:>6.2f} s", flush=True)
        worst = max(worst, (times[1], times[1] / times[0], unit))
    return (
        f"five copies of a 200 kB line take at most {worst[0]:.1f} s in all ({worst[2]!r}), {worst[1]:.1f} x a "
        "quarter of it"
    )


def main() -> None:
    if "HARDSHIP_INSIDE" not in os.environ:
        os.environ |= {"HARDSHIP_INSIDE": "1", "WEAVER_EMBEDDINGS": "off"}
        os.execvp("unshare", ["unshare", "--map-root-user", "--mount", "--net", sys.executable, *sys.argv])
    trials = {
        each.__name__.replace("_", "-"): each for each in (kills, full_disk, read_only, clock, offline, long_lines)
    }
    for name in sys.argv[1:] or trials:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name}: {trials[name](Path(folder))}", flush=True)


if __name__ == "__main__":
    main()
