"""The limits of KeepCursor and KeepPart, in which a bridge keeps what it must not lose."""

import pytest
from contract import FAILED_PRECONDITION, INVALID_ARGUMENT, RESOURCE_EXHAUSTED, Refused, pb
from credentials import TOKENS
from processes import key

MIB = 1 << 20


def refusal(client, method, **fields):
    with pytest.raises(Refused) as caught:
        client.call(method, **fields)
    return caught.value.code


def add_part(client, name, number, count=2, content=b"x"):
    return client.call("KeepPart", id=name, number=number, count=count, content=content)


@pytest.mark.parametrize(
    ("method", "fields"),
    [
        ("KeepCursor", {"name": ""}),
        ("KeepCursor", {"name": "n" * 254}),
        ("KeepCursor", {"name": "n", "cursor": pb.Cursor(incarnation="i" * 100)}),
        ("KeepPart", {"number": 1, "count": 1}),
        ("KeepPart", {"id": "m", "number": 0, "count": 1}),
        ("KeepPart", {"id": "m", "number": 2, "count": 1}),
        ("KeepPart", {"id": "m", "number": 1, "count": 10_001}),
    ],
)
def test_a_malformed_request_is_refused(client, method, fields):
    assert refusal(client, method, **fields) == INVALID_ARGUMENT


def test_a_thousand_cursors_are_kept_and_can_still_move(client):
    cursor = pb.Cursor(sequence=2**64 - 1, incarnation="a %s b")
    for number in range(1000):
        client.call("KeepCursor", name=f"%s {number}", cursor=pb.Cursor(sequence=1))
    assert refusal(client, "KeepCursor", name="one more", cursor=cursor) == RESOURCE_EXHAUSTED

    client.call("KeepCursor", name="%s 0", cursor=cursor)
    assert client.call("KeepCursor", name="%s 0").cursor == cursor


def test_a_cursor_outlives_its_token_if_the_name_is_kept(site):
    old, new, other = TOKENS["publish"], TOKENS["admin"], TOKENS["stranger"]
    path = site.folder / "tokens"
    path.write_text(f"bridge publish {old} *\nbridge publish {new} *\nother publish {other} *\n")
    site.start_redis()
    site.start_broker(f"--tokens={path}")
    site.connect(token=old).call("KeepCursor", name="place", cursor=pb.Cursor(sequence=7))

    assert site.connect(token=new).call("KeepCursor", name="place").cursor.sequence == 7
    assert not site.connect(token=other).call("KeepCursor", name="place").HasField("cursor")


def test_repeated_parts_change_nothing(client):
    for number in [1, 2, 1, 2, 2]:
        assert not add_part(client, "repeated", number, 3, b"\0%d" % number).whole
    assert refusal(client, "KeepPart", id="repeated", number=3, count=4) == FAILED_PRECONDITION
    for _ in range(2):
        assert add_part(client, "repeated", 3, 3, b"!").content == b"\x001\x002!"

    client.call("KeepPart", id="repeated", finished=True)
    assert not add_part(client, "repeated", 3, 3, b"!").whole


def test_the_oldest_of_too_many_messages_is_dropped(shared_site, client):
    for number in range(100):
        add_part(client, f"message-{number}", 1)
    assert shared_site.redis.hlen(key("uploads")) == 64
    assert refusal(client, "KeepPart", id="message-0", number=2, count=2) == FAILED_PRECONDITION
    assert add_part(client, "message-99", 2).content == b"xx"
    assert all(shared_site.redis.pttl(name) > 0 for name in shared_site.redis.keys(key("upload:*")))


def test_a_message_over_the_limit_is_dropped(shared_site, client):
    for number in range(1, 9):
        add_part(client, "large", number, 9, bytes(8 * MIB))
    with pytest.raises(Refused, match="over the limit"):
        add_part(client, "large", 9, 9)
    uploads = shared_site.redis.keys(key("upload:*"))
    assert sum(map(shared_site.redis.memory_usage, uploads)) < MIB
