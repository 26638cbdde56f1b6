"""Decode users' text, and quote it in messages."""

from charset_normalizer import from_bytes

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MAX_QUOTED_LENGTH = 60


def decode_text(content: bytes) -> tuple[str, str] | None:
    """Return the text of `content` and its encoding, or None unless it is UTF-8, UTF-16 or Windows-1252."""
    # Tables and protocols are not prose, so no amount of punctuation rules an encoding out.
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    # Its own ranking prefers what looks like words, and would read the UTF-8 of `−0,25` as Windows-1252.
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    return None if match is None or "\0" in str(match) else (str(match), match.encoding.replace("_", "-"))


def quote_for_message(text: str) -> str:
    """Return `text` in backticks, truncated to 60 characters and with non-printable characters escaped."""
    escaped = "".join(char if char.isprintable() else repr(char)[1:-1] for char in text[:_MAX_QUOTED_LENGTH])
    return f"`{escaped}{'…' if len(text) > _MAX_QUOTED_LENGTH else ''}`"
