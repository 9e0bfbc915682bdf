"""A skewed graph, generated or real: its import, and then every route for its largest accounts."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median
from typing import Any
from urllib.parse import quote

from chaos.bench.crowd import TEXT, posts_by
from chaos.bench.figure import Figure, percentile
from chaos.bench.graph import skewed
from chaos.bench.load import Request, closed_loop, one
from chaos.bench.stage import Stage
from regions.imports.follows import read_follows
from regions.imports.layout import Hints
from regions.imports.lines import read_lines

_TIMES = 9


def graph(stage: Stage, file: Path | None, mutual: bool) -> Iterator[Figure]:
    if file:
        rows = read_follows(
            read_lines(file), Hints(None, None, None), lambda *_: None, lambda _: None, mutual=mutual
        )
        pairs = list({row[:2] for row in rows})
        seconds = stage.command("import", "follows", file.resolve(), *(["--mutual"] if mutual else []))
    else:
        seconds = stage.import_follows(pairs := skewed(5_000 * stage.scale, 150_000 * stage.scale))
    yield Figure(f"Importing {len(pairs):,} edges", len(pairs) / seconds, "a second", at_least=10_000)
    following, followers = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    posts = posts_by(followed for _, followed in Random(5).choices(sorted(pairs), k=5_000))
    yield Figure(f"Importing {len(posts):,} posts", len(posts) / stage.import_posts(posts), "a second")
    url, readers = stage.deployment.url(stage.regions[0]), Random(6).sample(sorted(following), 200)
    requests = [Request(f"{url}/v1/feed", stage.token(reader)) for reader in readers]
    for kind in ("First", "Cached"):
        times = [answer.ms for answer in closed_loop(requests, 1)]
        for percent in (50, 99):
            yield Figure(f"{kind} page of 200 sampled readers, p{percent}", percentile(times, percent), "ms")
    (reader, followed), (author, fans) = following.most_common(1)[0], followers.most_common(1)[0]
    stage.say(f"every route, for a reader of {followed:,} accounts and an author with {fans:,} followers")
    yield from _routes(stage, reader, author if author != reader else followers.most_common(2)[1][0])


def _routes(stage: Stage, reader: str, author: str) -> Iterator[Figure]:
    """A write's time is mostly its second copy's round trip."""
    url, them = stage.deployment.url(stage.regions[0]), f"/users/{quote(author, safe='')}"

    def request(user: str, method: str, path: str, body: Any = None) -> Request:
        return Request(f"{url}/v1{path}", stage.token(user), method, body)

    since = one(request(reader, "GET", "/feed")).data["pagination"]["refresh_token"]
    publish = request(author, "POST", "/posts", {"content": f"{TEXT} #bread"})
    post, spare = (f"/posts/{one(publish).data['post_id']}" for _ in range(2))
    reply = {"content": f"@{author} {TEXT}", "reply_to": post.rpartition("/")[2]}
    requests = [
        publish,
        request(author, "PATCH", post, {"content": f"{TEXT} #rye"}),
        request(author, "DELETE", spare),
        request(reader, "POST", "/posts", reply)._replace(url=f"{url}/v1/posts?reply"),
        request(reader, "POST", "/media", {"content_type": "image/png", "size": 100}),
        request(reader, "PUT", "/me", {"username": "reader"}),
        request(author, "PUT", "/notifications/read", {"up_to": "1"}),
        *(
            request(reader, method, path)
            for path in (f"{post}/like", f"{post}/repost", f"{them}/mute", f"{them}/block", f"{them}/follow")
            for method in ("POST", "DELETE")
        ),
        *(
            request(reader, "GET", f"/feed{rest}")
            for rest in ("", "?limit=100", "?order=ranked", f"/new?since={since}")
        ),
        *(request(reader, "GET", path) for path in (post, f"{post}/replies", "/tags/bread/posts")),
        *(request(reader, "GET", them + rest) for rest in ("", "/posts", "/followers", "/following")),
        request(author, "GET", "/notifications"),
    ]
    for each in requests:
        path = re.sub(r"(?<=/posts/)\d+|(?<=since=).*", "…", each.url.removeprefix(url)).replace(
            them, "/users/…"
        )
        yield Figure(f"{each.method} {path}", median(a.ms for a in closed_loop([each] * _TIMES, 1)), "ms")
