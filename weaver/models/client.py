"""An OpenAI client that uses what the owner configured, and nothing that merely is in the environment."""

import os
from urllib.parse import urlsplit

import openai


def client_for(url: str, key: str, seconds: float) -> openai.OpenAI:
    # Local servers need no key, but the SDK insists on one, and would otherwise take OPENAI_API_KEY.
    local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
    client = openai.OpenAI(
        base_url=url,
        api_key=key or "none",
        timeout=seconds,
        # A proxy named in the environment must not see what was meant to stay on this machine.
        http_client=openai.DefaultHttpxClient(trust_env=False) if local else None,
    )
    if urlsplit(url).hostname != "api.openai.com" and ({"OPENAI_ORG_ID", "OPENAI_PROJECT_ID"} & os.environ.keys()):
        client.organization = client.project = None
    return client
