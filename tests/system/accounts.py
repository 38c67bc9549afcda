"""Counts again, from the keys alone, what the scripts count as they go."""

import re
from collections import Counter

from processes import key

OVERHEAD_BYTES = 350
STREAMS = ["journal", "checkpoint", "import:journal", "import:checkpoint"]


def named(redis, kind):
    """{what follows the kind in a key's name: the key}"""
    prefix = key(f"{kind}:")
    return {name.decode().removeprefix(prefix): name for name in redis.scan_iter(f"{prefix}*")}


def check_accounts(redis):
    """Nothing may write meanwhile. Returns the bytes that history is counted to take."""
    entries = [fields for name in STREAMS for _, fields in redis.xrange(key(name))]
    needed = Counter(digest for each in entries for digest in each[b"inputs"].decode().split())
    for name in named(redis, "undecided").values():
        needed.update(d for line in redis.lrange(name, 0, -1) for d in line.decode().split()[2:])

    inputs = {digest: redis.hgetall(name) for digest, name in named(redis, "input").items()}
    assert {digest: int(each[b"uses"]) for digest, each in inputs.items()} == needed

    layouts = [each[b"layout"].decode() for each in inputs.values()]
    pieces = Counter(piece for layout in layouts for piece in re.split("[ ,]", layout)[1:])
    assert {d.decode(): int(uses) for d, uses in redis.hgetall(key("pieces")).items()} == pieces
    lasting = {digest for digest, name in named(redis, "piece").items() if redis.pttl(name) == -1}
    assert lasting == set(pieces), "a piece is needed, or else it expires"

    indexed = sum(redis.zcard(name) for name in named(redis, "entries").values())
    indexed += sum(redis.zcard(name) for name in named(redis, "import:entries").values())
    assert indexed == sum(each[b"kind"] == b"decisions" for each in entries)

    counted = (b"inputs", b"record", b"view", b"pool")
    sizes = [sum(len(each[field]) for field in counted) for each in entries]
    sizes += [len(layout) for layout in layouts]
    sizes += [redis.strlen(key(f"piece:{digest}")) for digest in pieces]
    total = sum(sizes) + OVERHEAD_BYTES * len(sizes)
    assert int(redis.hget(key("history"), "bytes") or 0) == total
    return total
