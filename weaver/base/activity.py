"""What last happened, for `weaver status`, and how to reach a running server. The hook imports this, so it stays light.

No memory text goes in here.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from weaver.base.lock import is_held


def workspace_path(given: str | os.PathLike[str] | None) -> Path:
    return Path(given or os.environ.get("WEAVER_WORKSPACE") or "~/weaver").expanduser().resolve()


def _folder(root: Path) -> Path:
    """Where there is no workspace to write in, a fault still needs a place."""
    if os.access(root / ".weaver", os.W_OK):
        return root / ".weaver"
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "weaver"


def note(root: Path, kind: str, text: str) -> None:
    with suppress(OSError):
        _folder(root).mkdir(parents=True, exist_ok=True)
        (_folder(root) / f"last-{kind}").write_text(f"{time.time():.0f} {text}", encoding="utf-8")


def clear(root: Path, kind: str) -> None:
    (_folder(root) / f"last-{kind}").unlink(missing_ok=True)


def last(root: Path, kind: str) -> tuple[int, str] | None:
    """When, in seconds since the epoch, and what."""
    try:
        when, _, text = (_folder(root) / f"last-{kind}").read_text(encoding="utf-8").partition(" ")
        return int(when), text
    except (OSError, ValueError):
        return None


def server(root: Path) -> dict[str, int] | None:
    """Its `pid`, `port` and `idle` limit. A dead server's port may be anyone's by now, so its lock is tested first."""
    try:
        return (
            dict(json.loads((root / ".weaver/server.json").read_bytes()))
            if is_held(root / ".weaver/serve.lock")
            else None
        )
    except (OSError, ValueError, TypeError):
        return None


def call(root: Path, route: str, body: object, seconds: float) -> object:
    """POST to the workspace's server as its owner. Raises OSError or ValueError if that fails."""
    if not (running := server(root)):
        raise ConnectionError("no server is running")
    import socket  # `http.client` takes as long to import as the whole hook may run

    token, data = (root / ".weaver/token").read_text(encoding="ascii"), json.dumps(body).encode()
    head = f"POST {route} HTTP/1.0\r\nHost: 127.0.0.1:{running['port']}\r\nAuthorization: Bearer {token}\r\n"
    with socket.socket() as connection:
        connection.settimeout(seconds)
        connection.connect(("127.0.0.1", running["port"]))
        connection.sendall(
            f"{head}Content-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n".encode() + data
        )
        status, _, reply = b"".join(iter(lambda: connection.recv(65536), b"")).partition(b"\r\n\r\n")
    if status[9:12] != b"200":
        raise ConnectionError(f"the server answered {status[9:12].decode('ascii', 'replace')}")
    return json.loads(reply)
