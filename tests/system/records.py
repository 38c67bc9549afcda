"""Altering the records of a journal, and reading what a replay then finds."""

import ctypes
import json

from contract import pb
from processes import berth, key

JOURNAL = key("journal")
ROOM = 1 << 20

zstd = ctypes.CDLL("libzstd.so.1")


def through_zstd(function, data, *more):
    out = ctypes.create_string_buffer(ROOM)
    size = function(out, ctypes.c_size_t(ROOM), data, ctypes.c_size_t(len(data)), *more)
    assert size >= 0
    return out.raw[:size]


def compress(data):
    return through_zstd(zstd.ZSTD_compress, data, 1)


def rewrite_record(site, sequence, change, field=b"record"):
    """A stream cannot be edited, so this writes it anew."""
    items = site.redis.xrange(JOURNAL)
    fields = dict(items)[f"{sequence}-0".encode()]
    fields[field] = change(fields[field])
    with site.redis.pipeline() as transaction:
        transaction.delete(JOURNAL)
        for item_id, item_fields in items:
            transaction.xadd(JOURNAL, item_fields, id=item_id)
        transaction.execute()


def alter(site, sequence, change):
    """Changes an entry as a careful hand would, leaving its record well-formed."""

    fields = site.redis.xrange(JOURNAL, sequence, sequence)[0][1]
    entry = pb.Entry.FromString(through_zstd(zstd.ZSTD_decompress, fields[b"record"]))
    if b"view" in fields:
        entry.view.ParseFromString(through_zstd(zstd.ZSTD_decompress, fields[b"view"]))
    change(entry)

    if b"view" in fields:
        rewrite_record(site, sequence, lambda _: compress(entry.view.SerializeToString()), b"view")
    entry.ClearField("view")
    rewrite_record(site, sequence, lambda _: compress(entry.SerializeToString()))


def findings(site):
    """(sequence, kind, detail) of each; a broker and Redis itself must tell the same."""
    flags = ["--verify", "-o", "json"]
    output = site.berth("replay", *flags, expect=1).stdout
    assert berth("replay", "--redis", site.redis_url, *flags, expect=1).stdout == output
    return [
        (int(each["sequence"]), each["kind"].removeprefix("FINDING_KIND_"), each["detail"])
        for each in map(json.loads, output.splitlines())
    ]
