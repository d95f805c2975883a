"""doctor, and the day-to-day commands."""

import shutil

import pytest


def problems(home, *flags, ok=False, **options):
    return {
        each["check"]: each
        for each in home.json("doctor", *flags, ok=ok, **options)["findings"]
        if each["level"] == "problem"
    }


def test_a_new_workspace_is_well(home):
    shown = home.run("doctor").stdout
    assert "USER.md has no name" in shown and shown.endswith("All is well.\n")


def test_each_fault_is_named_with_its_fix_and_the_safe_ones_are_mended(home, clock):
    home.tell("My wife Mila hates crowds.", "Immich depends on Postgres.")
    home.delete_line("memory/2026-10-03.md", "crowds")
    (home.root / "memory/topics/postgres.md").unlink()
    (home.root / "agent/SOUL.md").unlink()
    home.write("memory/MEMORY.md", "a long line\n" * 9000)
    home.write("notes.md", "fine\nmy password is hunter2x\n")
    home.write("weaver.toml", "[vault]\nnightly = true")
    home.api.say("unread", at="2026-09-01T10:00")
    home.root.chmod(0o755)
    shutil.rmtree(home.root / ".git")
    home.run("hook", stdin="junk")
    found = problems(home)
    assert found.keys() == {
        "citations",
        "links",
        "files",
        "size",
        "secrets",
        "vault",
        "backlog",
        "permissions",
        "git",
        "hooks",
    }
    assert all(each["fix"] for each in found.values())
    assert (
        found["secrets"]["message"].startswith("notes.md:2")
        and "hunter2x" not in str(found)
        and "hates crowds" in found["citations"]["message"]
    )
    assert found.keys() - problems(home, "--fix").keys() == {"files", "permissions", "git", "hooks"}


def test_hooks_that_have_stopped_and_a_model_that_refuses(home, clock, model):
    home.run("connect", "claude-code")
    home.write(".weaver/last-hook", "1700000000 Stop from claude-code")
    model.respond = lambda *_: (401, {"error": {"message": "no"}})
    found = problems(home)
    assert "No hook has run since 2023" in found["hooks"]["message"] and "API key" in found["model"]["message"]


@pytest.mark.parametrize(
    ("command", "days"), [("today", ["10-03"]), ("yesterday", ["10-02"]), ("recent", ["09-29", "10-02", "10-03"])]
)
def test_the_fresh_layer_is_worked_out_from_the_logs(home, command, days):
    for day in ("09-28", "09-29", "10-02", "10-03"):
        home.api.say(day, at=f"2026-{day}T10:00")
    before = home.snapshot()
    assert [hit["text"] for hit in home.json(command)["hits"]] == days
    assert f"10:00  user   {days[0]}" in home.run(command).stdout
    assert "Nothing was logged" in home.run(command, "--group", "club").stdout and home.snapshot() == before


def test_the_prompt_leads_with_the_last_checkpoint(home, clock):
    for text in ("Page 2 of the tax return.", "I live on page 3 of the tax return."):
        home.run("checkpoint", text)
    clock("2026-11-03T10:00")
    assert (
        home.run("context", "--budget", "900").stdout.splitlines()[2]
        == "Where we left off (2026-10-03 14:02): I live on page 3 of the tax return."
    )
    assert "tax" not in home.run("context", "--group", "club").stdout
    assert home.api.consolidate().read == 0 and len(home.api.search("tax").hits) == 2
    home.run("checkpoint", "--clear")
    assert "tax" not in str(home.api.context()) and home.git("status", "--porcelain") == ""
