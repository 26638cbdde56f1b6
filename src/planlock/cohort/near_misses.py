"""Decide whether a cell that does not match a filter's value was probably meant to."""

import re
import unicodedata

from planlock.protocol.scalars import FALSE_WORDS, TRUE_WORDS, normalize_label

_INTENSIFIERS = frozenset({"very", "extremely"})
_MIN_TYPO_WORD_LENGTH = 4
_MIN_SUBSTITUTION_WORD_LENGTH = 6


def split_words(text: str) -> list[str]:
    """Return the words of `text` without case, accents and punctuation. Signs stay: `ER+` is not `ER-`."""
    decomposed = unicodedata.normalize("NFKD", normalize_label(text))
    unaccented = "".join(character for character in decomposed if not unicodedata.combining(character))
    # A hyphen within a word separates; a point or a comma between digits does not.
    separated = re.sub(r"(?<=[^\W\d])-(?=\w)|(?<!\d)[.,]|[.,](?!\d)|[_;:!?*'\"“”()\[\]/|]", " ", unaccented)
    return separated.split()


def is_near_miss(value: str, cell: str, *, is_value_present: bool, match_extensions: bool) -> bool:
    """Return whether `cell` looks like another spelling of the filter's `value`.

    Args:
        value: A value that the filter lists.
        cell: A cell that matches no value in the plan.
        is_value_present: Whether some row holds `value` itself. If none does, weaker similarities count.
        match_extensions: Whether `poor quality` counts for `poor` even if `is_value_present`.
    """
    value_words, cell_words = split_words(value), split_words(cell)
    if not (value_words and cell_words):
        return False
    value_key, cell_key = "".join(value_words), "".join(cell_words)
    if value_key == cell_key or {value_key, cell_key} <= TRUE_WORDS or {value_key, cell_key} <= FALSE_WORDS:
        return True
    if value_words in [split_words(item) for item in re.split(r"[;|]|,(?!\d)", cell)]:
        return True
    # Without brackets, YAML reads `poor, unreadable` as one value.
    if not is_value_present and cell_words in [split_words(item) for item in re.split(r"[;|]|,(?!\d)| or ", value)]:
        return True
    is_intensified = cell_words[0] in _INTENSIFIERS and cell_words[1:] == value_words
    if (match_extensions or not is_value_present) and (is_intensified or cell_words[: len(value_words)] == value_words):
        return True
    if not is_value_present and _is_initial(value_key, cell_key):
        return True
    if len(value_words) != len(cell_words):
        return False
    differing_pairs = [pair for pair in zip(value_words, cell_words, strict=True) if pair[0] != pair[1]]
    return len(differing_pairs) == 1 and _is_typo(*differing_pairs[0], allow_substitution=not is_value_present)


def _is_initial(first: str, second: str) -> bool:
    """Return whether one word is the first letter of the other, as `F` is of `female`."""
    shorter, longer = sorted((first, second), key=len)
    return len(shorter) == 1 and len(longer) > 2 and longer.isalpha() and longer.startswith(shorter)


def _is_typo(first: str, second: str, *, allow_substitution: bool) -> bool:
    """Return whether two words differ by one transposition, insertion or substitution after their first letter.

    Medical terms often differ in one letter (`atypical`, `HSIL`, `stage VIII`, `microadenoma`), hence the limits.
    """
    shorter, longer = sorted((first, second), key=len)
    index = next((index for index, letter in enumerate(shorter) if letter != longer[index]), len(shorter))
    if index == 0 or len(longer) < _MIN_TYPO_WORD_LENGTH or not (first + second).isalpha():
        return False
    if re.fullmatch("[ivx]+[a-d]?", longer):
        return False
    if len(shorter) != len(longer):
        return shorter[index:] == longer[index + 1 :]
    if shorter[index : index + 2] == longer[index : index + 2][::-1] and shorter[index + 2 :] == longer[index + 2 :]:
        return True
    is_substitution = shorter[index + 1 :] == longer[index + 1 :]
    return allow_substitution and is_substitution and len(longer) >= _MIN_SUBSTITUTION_WORD_LENGTH
