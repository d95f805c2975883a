"""Web search through Tavily. It takes the owner's consent and a key: the SDK would send a query without either."""

import os
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from weaver.base.errors import WeaverError
from weaver.base.syntax import shorten, squeeze
from weaver.workspace.home import Home

LONGEST_QUERY = 400  # the service's limit
LONGEST_EXCERPT = 600
OFF = "Web look-ups are off. Set WEAVER_WEB=on, or `enabled = true` under [web] in weaver.toml, and TAVILY_API_KEY."


class BadQuery(WeaverError):
    """The service refused this query. It may take another."""


@dataclass(frozen=True)
class Page:
    title: str
    url: str
    excerpt: str
    published: str
    score: float

    def __str__(self) -> str:
        said = ": ".join(filter(None, [self.title, self.excerpt]))
        return " ".join(filter(None, [said, self.url, self.published and f"(published {self.published})"]))


def is_on(home: Home) -> bool:
    switch = os.environ.get("WEAVER_WEB", "").strip().lower()
    return switch == "on" if switch else home.settings.web_enabled


def _key() -> str:
    return os.environ.get("TAVILY_API_KEY", "").strip()


def is_ready(home: Home) -> bool:
    return is_on(home) and bool(_key())


def require(home: Home) -> None:
    if not is_ready(home):
        raise WeaverError("Web look-ups need a key. Set TAVILY_API_KEY in the environment." if is_on(home) else OFF)


def _address() -> str:
    return os.environ.get("WEAVER_TAVILY_URL", "").rstrip("/") or "https://api.tavily.com"


def host() -> str:
    return urlsplit(_address()).hostname or ""


def search(home: Home, query: str, **options: Any) -> list[Page]:
    require(home)
    import requests
    from tavily import TavilyClient, errors

    try:
        with TavilyClient(_key(), api_base_url=_address()) as client:
            if host() in ("localhost", "127.0.0.1", "::1"):  # no proxy may see what was meant for this machine
                client.session.trust_env, client.session.proxies = False, {}
            reply = client.search(query, max_results=5, timeout=home.settings.web_timeout, **options)
    except errors.BadRequestError as error:
        raise BadQuery("Tavily refused the query. Reword it.") from error
    except errors.InvalidAPIKeyError as error:
        raise WeaverError("Tavily refused the key. Check TAVILY_API_KEY.") from error
    except (errors.UsageLimitExceededError, errors.ForbiddenError) as error:
        raise WeaverError("Tavily is over its rate or its plan's limit. Try later.") from error
    except errors.TimeoutError as error:
        raise WeaverError("Tavily timed out. Try later, or raise `timeout` under [web] in weaver.toml.") from error
    except requests.HTTPError as error:
        raise WeaverError(f"Tavily failed with {str(error)[:3]}. Try later.") from error
    except requests.ConnectionError as error:
        raise WeaverError(f"Cannot reach Tavily at {host()}. Check the connection.") from error
    except (requests.RequestException, ValueError, TypeError, AttributeError) as error:
        raise WeaverError(f"Tavily at {host()} gave no usable answer. Try later.") from error
    results = reply.get("results") if isinstance(reply, dict) else None
    return list(filter(None, map(_page, results))) if isinstance(results, list) else []


def _page(result: object) -> Page | None:
    if not isinstance(result, dict):
        return None
    title, url, content, published = (
        squeeze(str(result.get(key) or "")) for key in ("title", "url", "content", "published_date")
    )
    if not content or not url.startswith(("http://", "https://")) or len(url) > 2_000:
        return None
    score = result["score"] if isinstance(result.get("score"), int | float) else 0.5
    return Page(shorten(title, 150), url, shorten(content, LONGEST_EXCERPT), shorten(published, 40), score)
