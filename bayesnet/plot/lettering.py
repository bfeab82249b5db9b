"""Users' text, drawn as they typed it: never read as mathematics, and in a font that has its letters."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

LONGEST = 32  # characters


def shown(name: Any) -> str:
    """An id as one line of modest length."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    # Long names, such as addresses, often differ only at the end.
    return text if len(text) <= LONGEST else f"{text[: LONGEST - 11]}…{text[-10:]}"


def keep_literal(ax: Axes) -> Axes:
    """Call this last: it sets every text on the axes, and in its legend, to be drawn as typed."""
    texts = [ax.title, ax.xaxis.label, ax.yaxis.label, *ax.texts]
    for axis in ax.xaxis, ax.yaxis:
        # Matplotlib writes its own numbers, such as the powers on a log axis, as mathematics.
        if not isinstance(axis.get_major_formatter(), ticker.ScalarFormatter | ticker.LogFormatter):
            texts += axis.get_ticklabels()
    if (legend := ax.get_legend()) is not None:
        texts += [*legend.get_texts(), legend.get_title()]
    for text in texts:
        as_typed(text)
    return ax


def as_typed(text: Text) -> Text:
    text.set(parse_math=False, usetex=False)
    if not text.get_text().isascii():
        own = font_manager.findfont(text.get_fontproperties())
        missing = {letter for letter in text.get_text() if not _has(own, letter) and letter != "\n"}
        families = [family for family in map(_family_with, sorted(missing)) if family]
        text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *families])))
    return text


def _has(path: str, letter: str) -> bool:
    return font_manager.get_font(path).get_char_index(ord(letter)) != 0


_FALLBACKS: dict[str, str] = {}  # the family of each font that has served, tried first for the next letter


@cache
def _family_with(letter: str) -> str | None:
    """An installed font that has this letter. Matplotlib's own list misses fonts newer than its cache."""
    for path in [*_FALLBACKS, *_installed()]:
        with suppress(OSError, RuntimeError, NotImplementedError):  # a broken or bitmap font
            if path in _FALLBACKS and _has(path, letter):
                return _FALLBACKS[path]
            if (font := FT2Font(path)).get_char_index(ord(letter)):
                font_manager.fontManager.addfont(path)
                return _FALLBACKS.setdefault(path, font.family_name)
    return None


@cache
def _installed() -> list[str]:
    def plainness(path: str) -> tuple[bool, bool, str]:
        name = Path(path).name.casefold()
        return any(word in name for word in ("bold", "italic", "oblique", "thin")), "serif" in name, name

    # A last-resort font claims every letter, and draws a box for each.
    paths = [path for path in font_manager.findSystemFonts() if "lastresort" not in path.casefold()]
    return sorted(paths, key=plainness)
