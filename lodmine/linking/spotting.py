"""Finding the stretches of a text that may be names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lodmine.linking.cells import tidied
from lodmine.linking.services import main_language

_MOST_WORDS = 6
_ADDRESS = re.compile(r"https?://\S+|www\.\S+|\S+@\S+\.\w+")
_ESCAPE = re.compile(r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})")
_POSSESSIVE = re.compile(r"['’]s\b")
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_INSIDE_A_NAME = re.compile(r"[ -]|\.\s?| & |['’]s ")
_SENTENCE_END = re.compile(r"[.!?:\"“]")


class Span(NamedTuple):
    """Words `start` to `stop` of a text."""

    start: int
    stop: int
    text: str


class _Word(NamedTuple):
    text: str
    gap: str
    """What stands between it and the word before."""


def spans_in(texts: Sequence[str], language: str) -> list[list[Span]]:
    """For each text, the stretches that are written like names. They overlap."""
    worded = [list(_words(text)) for text in texts]
    stop_words = _stop_words(language)
    # The texts themselves show which words are ordinary: those that are mostly written in lower case.
    lower = Counter(word.text for words in worded for word in words if word.text.islower())
    capital = Counter(
        word.text.lower()
        for words in worded
        for word in words[1:]
        if not word.text.islower() and not _SENTENCE_END.search(word.gap)
    )
    ordinary = {word for word, count in lower.items() if count > capital[word]} | stop_words
    # Where no text has capitals, their lack says nothing.
    caseless = all(word.text == word.text.lower() for words in worded for word in words)
    return [
        list(_spans(words, stop_words if caseless else ordinary, stop_words, caseless)) for words in worded
    ]


def longest(spans: Sequence[Span]) -> list[Span]:
    """The spans that no longer, or equally long and earlier, one overlaps, in the text's order."""
    taken: set[int] = set()
    kept = []
    for span in sorted(spans, key=lambda span: (span.start - span.stop, span.start)):
        if taken.isdisjoint(range(span.start, span.stop)):
            taken.update(range(span.start, span.stop))
            kept.append(span)
    return sorted(kept)


def _words(text: str) -> Iterator[_Word]:
    text = _ADDRESS.sub("|", tidied(_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)))
    end = 0
    for found in _WORD.finditer(text):
        word = _POSSESSIVE.sub("", found[0]) if _POSSESSIVE.fullmatch(found[0][-2:]) else found[0]
        yield _Word(word, text[end : found.start()])
        end = found.start() + len(word)


def _spans(
    words: Sequence[_Word], ordinary: set[str], stop_words: set[str], caseless: bool
) -> Iterator[Span]:
    def may_end_name(word: _Word) -> bool:
        return caseless or not word.text.islower() or word.gap.endswith("#")

    for start, first in enumerate(words):
        if not may_end_name(first) or first.text.isdigit():
            continue
        if len(first.text) > 1 + (not first.text.isupper()) and first.text.lower() not in ordinary:
            yield Span(start, start + 1, first.text)
        text, telling = first.text, first.text.lower() not in stop_words
        for stop, word in enumerate(words[start + 1 : start + _MOST_WORDS], start + 2):
            if not _INSIDE_A_NAME.fullmatch(word.gap):
                break
            text += word.gap + word.text
            is_stop_word = word.text.lower() in stop_words
            # "The" alone would make a name of any ordinary word after it.
            if may_end_name(word) and not is_stop_word and (telling or word.text.lower() not in ordinary):
                yield Span(start, stop, text)
            telling |= not is_stop_word


def _stop_words(language: str) -> set[str]:
    if main_language(language) != "en":
        return set()
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # slow to import

    return set(ENGLISH_STOP_WORDS) | {"rt"}
