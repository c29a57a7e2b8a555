"""Give each column its type, numbers or words, and note each value that is not taken as written."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from course_utils._number_text import OTHER_MARK, is_number, misfits, strays, to_numbers
from course_utils.files.lines import BLANK, NO_NUMBER, Column, Lines, as_text, some

_CODE = re.compile(r"[-+]?(0\d+([.,]\d+)?|\d{16,})")  # as a number it would lose digits
# What shows, within one value, that the other mark separates thousands.
_PROOF = {".": re.compile(r",.*[.,]|[$£(].*,"), ",": re.compile(r"\..*[.,]")}
_SIGNS = {
    "%": "percentages became shares",
    "(": "numbers in brackets became negative",
    **dict.fromkeys("$£€", "currency signs were dropped"),
}


class Cells:
    """A column of text and perhaps numbers. Each different value is judged and converted once."""

    def __init__(self, name: str, column: Column, missing: set[str], line_numbers: Column) -> None:
        self.name, self.missing, self.line_numbers = name, missing, line_numbers
        self.codes, values = pd.factorize(column)
        self.values = [*values.tolist(), ""]  # an empty cell has the code -1
        self.texts = [v.strip() if type(v) is str else as_text(v) for v in self.values]
        self.is_value = self.without(NO_NUMBER)
        self.is_written = self.is_value & [type(value) is str for value in self.values]
        self.written = list(compress(self.texts, self.is_written))
        are_labels = not self.is_value.any() and {*self.texts} & {"-", "None", "none"}
        self.are_numbers = all(map(is_number, self.written)) and not are_labels

    def without(self, words: set[str]) -> Column:
        """Flag the values that are none of these words, and not named as missing."""
        return ~np.fromiter(map((words | self.missing).__contains__, self.texts), bool)

    def line_of(self, text: str) -> int:
        return int(self.line_numbers[np.argmax(self.codes == self.texts.index(text))])

    def refusal(self, lead: str, odd: str, *remedies: str) -> ValueError:
        ways = ", ".join(["Correct it", *remedies])
        return ValueError(
            f"Column {self.name!r} {lead}, but line {self.line_of(odd)} has {odd!r}. {ways}, "
            f"or keep the column as words with text={[self.name]}."
        )


class Typist:
    """Converts the columns of one table, which share nothing but a decimal mark."""

    def __init__(self, lines: Lines, body: range, decimal: str | None) -> None:
        self.lines, self.body, self.decimal = lines, body, decimal
        self.mark = decimal or "."
        self.witness = ""  # the column that shows the mark, if any does
        self.changes: dict[str, list[str]] = defaultdict(list)  # the columns that each befell
        self.missing_words: set[str] = set()

    def table(self, names: list[str], missing: Any, text: Collection[str]) -> pd.DataFrame:
        text = _as_set(text)
        columns = self._fetch(names, text)
        missing = missing if isinstance(missing, Mapping) else dict.fromkeys(columns, missing)
        for argument, wanted in [("text", text), ("missing", missing)]:
            if unknown := [name for name in wanted if name not in columns]:
                raise ValueError(
                    f"{argument} names {unknown[0]!r}, but the columns are {list(columns)}."
                )
        missing = {name: _as_set(missing.get(name, ())) for name in columns}
        cells = {
            name: Cells(name, column, missing[name], self.lines.numbers[self.body.start :])
            for name, column in columns.items()
            if column.dtype == object or name in text
        }
        numeric = [name for name in cells if cells[name].are_numbers and name not in text]
        amounts = [name for name in numeric if not _has_codes(cells[name].written)]
        for name in amounts:
            if not self.witness and (mark := _mark_shown(cells[name].written)):
                self.mark, self.witness = self.decimal or mark, name

        for name, column in columns.items():
            if name in amounts or name not in cells:
                numbers = self._numbers(cells[name]) if name in cells else column
                columns[name] = self._without_missing(numbers, missing[name])
            elif name in numeric:
                self.changes["codes with leading zeros or many digits were kept as text"] += [name]
                columns[name] = self._words(cells[name], NO_NUMBER)
            elif name in text:
                columns[name] = self._words(cells[name], BLANK)
            else:
                self._check_is_words(cells[name])
                are_truths = all(w.lower() in ("true", "false") for w in cells[name].written or "-")
                columns[name] = self._words(cells[name], NO_NUMBER if are_truths else BLANK)
        self._write_notes()
        return pd.DataFrame(columns, copy=False)

    def _fetch(self, names: list[str], text: set[str]) -> dict[str, Column]:
        """Return the columns by name. pandas parses those whose tops are numbers, if it can."""
        # The name of a column with none in the file is known only once the empty ones have gone.
        unparsed = text if text <= set(names) else text | {""}
        numeric, mark = set(), self.decimal
        for place, top in enumerate(map(set, self.lines.sample(self.body))):
            texts = top - NO_NUMBER
            is_numeric = texts and all(map(is_number, texts)) and not _has_codes(texts)
            if is_numeric and names[place] not in unparsed:
                self.missing_words |= top & NO_NUMBER
                mark = mark or _mark_shown(texts)
                if _SIGNS.keys().isdisjoint("".join(texts)):
                    numeric.add(place)
        mark = mark or (None if self.lines.separator == ";" else ".")
        columns = _named(names, self.lines.columns(self.body, numeric, self.missing_words, mark))
        if mark and self.lines.separator:  # a worksheet's fractions show no mark
            fractional = (n for n, c in columns.items() if c.dtype != object and not _is_whole(c))
            if witness := next(fractional, None):
                self.mark, self.witness = mark, witness
        return columns

    def _words(self, cells: Cells, blank: set[str]) -> Any:
        is_label = cells.without(blank)
        self.missing_words.update(compress(cells.texts, ~is_label))
        for word in sorted({*compress(cells.texts, is_label & ~cells.is_value)} - {"-", "."}):
            change = f"{word!r} was kept as a label; if it is not one, use missing="
            self.changes[change] += [cells.name]
        if any(type(value) is str and value != value.strip() for value in cells.values):
            self.changes["spaces around labels were removed"] += [cells.name]
        return pd.Series(cells.texts, dtype="str").where(is_label).array.take(cells.codes)

    def _numbers(self, cells: Cells) -> Column:
        self._check_mark(cells)
        joined, other = " ".join(cells.written), OTHER_MARK[self.mark]
        if len(currencies := [sign for sign in "$£€" if sign in joined]) > 1:
            odd = next(text for text in cells.written if currencies[1] in text)
            raise cells.refusal(f"has values in {currencies[0]}", odd)
        every = compress(cells.texts, cells.is_value) if "%" in joined else []
        if plain := [text for text in every if "%" not in text and re.search("[1-9]", text)]:
            raise cells.refusal("has values in %", plain[0])

        for sign, change in (_SIGNS | {other: f"{other!r} was taken to mark thousands"}).items():
            if sign in joined:
                self.changes[change] += [cells.name]
        if joined and self.lines.separator is None:
            self.changes["numbers that were stored as text became numbers"] += [cells.name]
        self.missing_words.update(compress(cells.texts, ~cells.is_value))

        numbers = np.where(cells.is_value, np.array(cells.values, object), np.nan)
        numbers[cells.is_written] = to_numbers(cells.written, self.mark)
        return numbers.astype(float)[cells.codes]

    def _check_mark(self, cells: Cells) -> None:
        """Refuse a second decimal mark, and any guess that could be out a thousandfold."""
        marked = _marked(cells.written)
        by_mark = {mark: [text for text in marked if mark in text] for mark in OTHER_MARK}
        is_other = self.witness not in ("", cells.name) and not self.decimal
        blame = [f"make {self.witness!r} words with text={[self.witness]}"] * is_other
        if not (self.decimal or self.witness) and (rarer := min(by_mark.values(), key=len)):
            raise cells.refusal("holds numbers", rarer[0], "name the decimal mark with decimal=")
        if odd := misfits(marked, self.mark):
            raise cells.refusal(f"should have {self.mark!r} before its decimals", odd[0], *blame)

        has_thousands, has_semicolons = by_mark[OTHER_MARK[self.mark]], self.lines.separator == ";"
        if self.witness:  # only beside semicolons is it usual for dots to mark thousands
            is_usual = self.mark == "." or has_semicolons
            is_doubtful = has_thousands and not (is_usual or _is_proven(marked, self.mark))
        else:
            is_doubtful = has_thousands or (marked and has_semicolons)
        if is_doubtful and not self.decimal:
            otherwise = f", and {blame[0]} if it holds no amounts" if blame else ""
            raise ValueError(
                f"Column {cells.name!r} has {marked[0]!r} on line {cells.line_of(marked[0])}, "
                "which could be decimals or thousands. Name the decimal mark: decimal=',' or "
                f"decimal='.'{otherwise}."
            )

    def _check_is_words(self, cells: Cells) -> None:
        """Refuse a few words among numbers. A whole line of words may be a header."""
        counts = np.bincount(cells.codes + 1, minlength=len(cells.texts) + 1)[1:].tolist()
        pairs = compress(zip(cells.texts, counts, strict=True), cells.is_value)
        if not (odd := strays(dict(pairs))[:5]):
            return
        lines, remedies = self.lines, []
        rows = np.flatnonzero(np.isin(cells.codes, [cells.texts.index(text) for text in odd]))
        first, last = self.body[rows[0]], self.body[rows[-1]]
        if first < self.body[-1] and not any(map(is_number, lines.cells(first))):
            if rows[-1] == len(rows) - 1 and last < self.body[-1]:
                remedies = [
                    f"skip further header lines with first_line={lines.numbers[last + 1]}",
                    f"take the names from there with header={lines.numbers[last]}",
                ]
            elif rows[0] and lines.is_set_apart(first):
                remedies = [f"stop above a second table with last_line={lines.numbers[first - 1]}"]
        raise cells.refusal(
            "holds numbers", odd[0], *remedies, f"call it missing with missing={odd}"
        )

    def _without_missing(self, numbers: Column, missing: set[str]) -> Column:
        """Blank the numbers that mean missing, so that -999 also means -999.0."""
        for text in filter(is_number, missing):
            mark = OTHER_MARK[self.mark] if misfits([text], self.mark) else self.mark
            (code,) = to_numbers([text], mark)
            if (is_code := numbers == code).any():
                numbers = np.where(is_code, np.nan, numbers)
                self.missing_words.add(as_text(code))
        is_exact = _is_whole(numbers) and (np.abs(numbers) < 2**53).all()
        return numbers.astype(np.int64, copy=False) if is_exact else numbers

    def _write_notes(self) -> None:
        notes = self.lines.notes
        if self.mark == ",":
            notes.append("Commas mark decimals.")
        if words := sorted(self.missing_words - {""}):
            notes.append(f"Taken as missing: {some(words)}.")
        notes += [f"In {some(names)}: {change}." for change, names in self.changes.items()]


def _mark_shown(texts: Collection[str]) -> str | None:
    """Return the decimal mark that these numbers leave no doubt about, unlike 1,234 or 1.234."""
    marked = _marked(texts)
    fits = [mark for mark in OTHER_MARK if not misfits(marked, mark)]
    if len(fits) == 1 and OTHER_MARK[fits[0]] not in "".join(marked):
        return fits[0]
    return next((mark for mark in fits if _is_proven(marked, mark)), None)


def _is_proven(texts: list[str], mark: str) -> bool:
    return any(map(_PROOF[mark].search, texts))


def _marked(texts: Collection[str]) -> list[str]:
    return [text for text in texts if "." in text or "," in text]


def _has_codes(texts: Collection[str]) -> bool:
    return any(map(_CODE.fullmatch, texts))


def _is_whole(numbers: Column) -> bool:
    """Say whether no number has a fraction. The first few usually settle it."""
    parts = (numbers[:99], numbers)
    return numbers.dtype.kind == "i" or not any((np.floor(part) < part).any() for part in parts)


def _named(names: list[str], columns: list[Column]) -> dict[str, Column]:
    """Drop the columns with neither a name nor a value, and number the other unnamed ones."""
    named: dict[str, Column] = {}
    for name, column in zip(names, columns, strict=False):
        if name or any(map(as_text, pd.unique(column))):
            spare = f"column_{len(named) + 1}"
            named[name or (spare + "_" if spare in names else spare)] = column
    if not named:
        raise ValueError("The file is empty.")
    return named


def _as_set(words: Any) -> set[str]:
    is_several = isinstance(words, Collection) and not isinstance(words, str)
    return {str(word).strip() for word in (words if is_several else [words])}
