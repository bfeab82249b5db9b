"""Blocks of whitespace-separated numbers, as Pajek and UCINET write them."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from bayesnet.data.values import is_value, parse_weights
from bayesnet.errors import InputError


class Block(NamedTuple):
    text: str
    line: int  # where the text starts in its file
    line_numbers: Sequence[int] = ()  # for lines that were not consecutive

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, with their numbers."""
        for at, text in enumerate(self.text.split("\n")):
            if text.strip():
                yield self.line_numbers[at] if self.line_numbers else self.line + at, text

    def numbers(self, count: int) -> np.ndarray:
        """Exactly `count` numbers, however they are wrapped over lines."""
        try:
            values = np.fromstring(self.text.strip(), sep=" ")
        except ValueError:
            values = _parse(
                [(line, word) for line, text in self.lines() for word in text.replace(",", " ").split()]
            )
        if len(values) != count:
            raise InputError(
                f"line {self.line}: {count:,} values should follow, and {len(values):,} do. "
                "Check the declared size, and that the file is whole."
            )
        return values

    def adjacency_lists(self) -> tuple[np.ndarray, np.ndarray]:
        """Sources and targets, from lines that give a source and then its targets."""
        if self.text.encode().translate(None, b"0123456789 \t\n"):
            line, text = next(
                (row for row in self.lines() if re.search(r"[^0-9 \t]", row[1])), (self.line, "")
            )
            raise InputError(f'line {line}: "{text[:60]}" is not a list of node numbers. Correct it.')
        # -1 marks where each line starts, so that the whole block is parsed in one call.
        values = np.fromstring("-1 " + self.text.replace("\n", " -1 "), dtype=np.int64, sep=" ")
        starts = values == -1
        is_source = np.roll(starts, 1) & ~starts
        is_target = ~(starts | is_source)
        return values[is_source][np.cumsum(is_source)[is_target] - 1], values[is_target]

    def weighted_pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """Sources, targets and weights (if any), from lines that may go on with drawing options."""
        try:
            table = np.loadtxt(io.StringIO(self.text), ndmin=2, comments=None)
            return table[:, 0], table[:, 1], table[:, 2] if table.shape[1] > 2 else None
        except ValueError, IndexError:
            rows = [(line, text.split()) for line, text in self.lines()]
        for line, words in rows:
            if len(words) < 2:
                raise InputError(f"line {line}: a tie needs two node numbers. Complete or remove it.")
        source, target = (_parse([(line, words[end]) for line, words in rows]) for end in (0, 1))
        # A drawing option starts with a letter and has a value; a time mark starts with a bracket.
        weighted = [
            len(words) > 2
            and (is_value(words[2]) or not (words[2][0] == "[" or (words[2].isalpha() and words[3:])))
            for _, words in rows
        ]
        weights = [
            (line, words[2] if has else "1") for (line, words), has in zip(rows, weighted, strict=True)
        ]
        return source, target, _parse(weights) if any(weighted) else None


def _parse(words: list[tuple[int, str]]) -> np.ndarray:
    lines = pd.Index([line for line, _ in words], name="line")
    return parse_weights(pd.Series([word for _, word in words], index=lines, dtype=object))


def check_numbers(numbers: np.ndarray, size: int, block: Block) -> np.ndarray:
    """Node numbers as integers, once they are known to lie between 1 and `size`."""
    wrong = ~((numbers >= 1) & (numbers <= size) & (numbers == np.floor(numbers)))
    if wrong.any():
        number = f"{numbers[wrong.argmax()]:.15g}"
        line = next((line for line, text in block.lines() if number in text.split()), block.line)
        raise InputError(f"line {line}: there is no node {number}. Nodes are numbered from 1 to {size}.")
    return numbers.astype(np.int64)
