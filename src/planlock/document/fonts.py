"""Characters that the bundled fonts lack, and the system fonts that supply them."""

import unicodedata
from collections.abc import Iterable
from functools import cache

lazy from fontTools import unicodedata as font_unicodedata  # type: ignore[import-untyped]
lazy from fontTools.ttLib import TTFont  # type: ignore[import-untyped]

from planlock.document.assets import SANS
from planlock.errors import UsageError

_MAX_LISTED_CHARACTER_COUNT = 12
# Control, format, surrogate and separator characters have no glyph.
_INVISIBLE_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp", "Zs"})
_CJK_SCRIPTS = frozenset({"Hani", "Hira", "Kana", "Hang", "Bopo"})


class FontMissingError(UsageError):
    """No installed font has a glyph for some characters of a document."""

    @classmethod
    def from_characters(cls, characters: Iterable[str]) -> FontMissingError:
        characters_by_hint: dict[str, list[str]] = {}
        for character in sorted(set(characters)):
            characters_by_hint.setdefault(_get_installation_hint(character), []).append(character)
        sentences = []
        for hint, group in characters_by_hint.items():
            listed = " ".join(
                character if character.isprintable() else f"U+{ord(character):04X}"
                for character in group[:_MAX_LISTED_CHARACTER_COUNT]
            )
            ellipsis = " …" if len(group) > _MAX_LISTED_CHARACTER_COUNT else ""
            sentences.append(f"No installed font has {listed}{ellipsis}. {hint}")
        return cls(" ".join(sentences))


def _get_installation_hint(character: str) -> str:
    category, script = unicodedata.category(character), font_unicodedata.script(character)
    is_wide = unicodedata.east_asian_width(character) in ("W", "F")
    if category in ("Co", "Cn"):
        return "Replace these private-use or unassigned characters."
    if is_wide and category == "So":
        family, package = "Noto Color Emoji", "fonts-noto-color-emoji"
    elif is_wide or script in _CJK_SCRIPTS:
        family, package = "Noto Sans CJK", "fonts-noto-cjk"
    elif script in ("Zyyy", "Zinh"):
        family, package = "Noto Sans Symbols", "fonts-noto-core"
    else:
        family, package = f"Noto Sans {font_unicodedata.script_name(script)}", "fonts-noto-core"
    return f"Install the font {family} (on Debian or Ubuntu: sudo apt-get install {package})."


@cache
def _load_bundled_characters() -> frozenset[str]:
    """Return the characters of the sans serif face, which is the fallback of the others."""
    with TTFont(SANS.path, lazy=True) as font:
        return frozenset(map(chr, font.getBestCmap()))


def find_fallback_characters(text: str) -> set[str]:
    """Return the visible characters of `text` that need a system font."""
    candidates = set(text) - _load_bundled_characters()
    return {character for character in candidates if unicodedata.category(character) not in _INVISIBLE_CATEGORIES}
