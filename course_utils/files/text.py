"""Find the lines and the separator of a text file, and let pandas parse the table.

pandas does not say which line a row came from, nor that a row was short, so the lines are measured
here. NumPy does it on the file's bytes: the csv module alone takes longer than pandas.
"""

import csv
import io
import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit

from course_utils._inputs import Integers
from course_utils._number_text import is_number
from course_utils.files.lines import N_SAMPLED, Column, Lines, check_size

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_ONE_COLUMN, _NO_MARK, _SPARE = "\x1f", "\x1e", "\x1d"  # characters that no file has
_PIECE_CELLS = 200_000
_CACHE_BYTES = 1 << 18  # NumPy is fastest on pieces that fit the processor's cache
_USUAL = ["utf-8", "cp1252"]


class TextLines(Lines):
    """A text file. Each row is where a line starts and ends; quoted line breaks do not end one."""

    separator: str

    def __init__(self, path: Path, separator: str | None, encoding: str | None) -> None:
        data, encoding = _as_utf8(path, encoding)
        sample = re.sub(r'"[^"]*"', '""', data[:200_000].decode(errors="ignore"))
        separator = separator or _steadiest(sample)
        name = _SEPARATORS.get(separator, repr(separator))
        layout = "in one column" if separator == _ONE_COLUMN else f"separated by {name}"
        self.notes = [f"Read as {encoding} text, {layout}."]
        if not separator.isascii():  # pandas splits only at a single byte
            data = data.replace(separator.encode(), _SPARE.encode())
        self.separator = separator if separator.isascii() else _SPARE
        masked = _mask_quoted(data, stop := self.separator.encode())
        if self.separator == _SPARE and masked.count(stop) < data.count(stop):
            raise ValueError(f"The separator {name} is also inside quotation marks. Use another.")
        if not (encoding.lower().startswith("utf") or data.isascii()):
            example = re.search(r"\w*[^\0-\x7f]\w*", data.decode())
            self.notes.append(
                f"If {example and example[0]!r} is garbled, name the right encoding, such as "
                "encoding='cp1250', 'cp1251' or 'mac_roman'."
            )
        super().__init__(*_measure(masked, stop))
        self._data = _empty_bare_na(data, masked, stop) if _is_from_r(sample, separator) else data
        if self._data != data:
            self.notes.append("NA without quotation marks was taken as missing, as R writes it.")

    def cells(self, place: int) -> list[str]:
        line = self._line(place).decode()
        line = line.replace("\t", " ").strip() if self.separator == " " else line
        try:
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        except csv.Error:
            raise _out_of_place(self.numbers[place]) from None
        return [cell.strip() for cell in cells] or [""]

    def repeat_of(self, place: int) -> int | None:
        start = self._data.find(b"\n" + self._line(place), self.rows[place, 1] - 1) + 1
        return next(map(int, np.flatnonzero(self.rows[:, 0] == start)), None) if start else None

    def has_row_names(self, body: range) -> bool:
        stop, top = self.separator.encode(), body[:N_SAMPLED]
        if not top or len({self.cells(place)[0] for place in top}) < len(top):
            return False
        if any(self._line(place).endswith(stop + b"\n") for place in top):
            return False
        # Elsewhere, one value too many is more likely a stray separator, such as a decimal comma.
        is_quoted = all(self._line(place).startswith(b'"') for place in (top[0] - 1, top[0]))
        return is_quoted or stop == b"\t" or (stop == b" " and self.widths[top[0]] > 2)

    def columns(
        self, body: range, numeric: set[int], gaps: set[str], mark: str | None
    ) -> list[Column]:
        width = self.width(body)
        size = max(1, _PIECE_CELLS // width)
        parse = partial(
            self._parse,
            names=range(width),
            decimal=mark if mark and mark != self.separator else _NO_MARK,
            dtype={place: object for place in range(width) if place not in numeric},
            na_values=dict.fromkeys(numeric, gaps | {""}),
        )
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            pieces = pool.map(parse, (body[n : n + size] for n in range(0, len(body), size)))
            columns = list(pool.map(np.concatenate, zip(*pieces, strict=True)))
        # If pandas could have changed a column, start again with that one as text.
        safe = {place for place in numeric if _is_safe(columns[place])}
        if safe == numeric:
            return columns
        columns.clear()
        return self.columns(body, safe, gaps, mark)

    def _line(self, place: int) -> bytes:
        return self._data[slice(*self.rows[place])]

    def _parse(self, places: range, **options: Any) -> list[Column]:
        """Parse some lines, without the empty ones between them."""
        starts, ends = self.rows[places.start : places.stop].T
        breaks = np.flatnonzero(starts[1:] != ends[:-1])
        runs = map(slice, starts[[0, *(breaks + 1)]], ends[[*breaks, -1]])
        header = self.separator.join("x" * len(options["names"])) + "\n"  # no row is wider
        data = b"".join([header.encode(), *(memoryview(self._data)[run] for run in runs)])
        read = partial(
            pd.read_csv,
            sep=r"\s+" if self.separator == " " else self.separator,
            header=0,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            low_memory=False,
            **options,
        )
        with suppress(pd.errors.ParserError):
            table = read(io.BytesIO(spoilt := _spoil_codes(data, options["decimal"])))
            if spoilt != data and (words := list(options["dtype"])):
                table[words] = read(io.BytesIO(data), usecols=words)
            if table.index.equals(pd.RangeIndex(len(places))):
                return [column.to_numpy() for _, column in table.items()]
        # Only a quotation mark inside a value makes pandas count lines and cells differently.
        odd = (place for place in places if len(self.cells(place)) != self.widths[place])
        raise _out_of_place(self.numbers[next(odd, places[0])])


def _as_utf8(path: Path, encoding: str | None) -> tuple[bytes, str]:
    """Return the file's text with plain line ends, and the encoding that it was read in."""
    data = path.read_bytes()
    if encoding or not data.isascii():
        try:
            encoding = encoding or UnicodeDammit(data, user_encodings=_USUAL).original_encoding
            data = data.decode(encoding or "utf-8").removeprefix("\ufeff").encode()
        except (LookupError, UnicodeError) as error:
            raise ValueError(f"{path.name} cannot be read as {encoding} text: {error}.") from None
    if b"\0" in data:
        raise ValueError(f"{path.name} is not a text file. Save it as CSV or as .xlsx.")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data if data.endswith(b"\n") else data + b"\n", encoding or "utf-8"


def _mask_quoted(data: bytes, stop: bytes) -> bytes | bytearray:
    """Blot out the quoted values that hold a separator or a line break, which becomes \\r."""
    if b'"' not in data:
        return data
    stop = b" \t" if stop == b" " else re.escape(stop)
    closes = rb'(?= *[%s\n"])' % stop
    harmless = rb'(?:[^"]++|(?<=[^%s\n" ])"|"[^"%s\n]*+"%s)*+' % (stop, stop, closes)
    blot = bytes(13 if byte == 10 else ord("x") for byte in range(256))
    masked = bytearray(data)
    for found in re.finditer(harmless + rb'(?:("[^"]*+"%s)|(")|\Z)' % closes, data):
        if found[2]:
            raise _out_of_place(data.count(b"\n", 0, found.end()) + 1)
        if found[1]:
            masked[found.start(1) : found.end(1)] = found[1].translate(blot)
    return masked


def _measure(masked: bytes | bytearray, stop: bytes) -> tuple[Integers, Integers, Integers]:
    """Return where each line starts and ends, its number, and its width, which is 0 if empty."""
    text, padding = np.frombuffer(masked, np.uint8), stop + b' \t\n"'
    edges, counts, n_lines = [np.array([0])], [], 0
    while (start := edges[-1][-1]) < len(text):
        part = text[start : masked.find(b"\n", start + _CACHE_BYTES) + 1 or None]
        breaks = np.flatnonzero(part == ord("\n"))
        check_size((n_lines := n_lines + len(breaks)) // 3, 0)  # with room for empty lines
        # With spaces, count the ends of words, however many spaces follow.
        is_stop = (part[:-1] > 32) & (part[1:] <= 32) if stop == b" " else part == stop[0]
        counts.append(np.diff(np.flatnonzero(is_stop).searchsorted(breaks), prepend=0))
        edges.append(start + breaks + 1)
    bounds = np.concatenate(edges)
    starts, ends = bounds[:-1], bounds[1:]
    widths, numbers = np.concatenate(counts) + (stop != b" "), np.arange(1, n_lines + 1)
    opening = [text[starts], text[np.minimum(starts + 1, ends - 1)]]
    may_be_empty = np.isin(opening, list(padding)).all(axis=0)
    spans = zip(starts[may_be_empty].tolist(), ends[may_be_empty].tolist(), strict=True)
    widths[may_be_empty] *= np.array([bool(masked[a:b].strip(padding)) for a, b in spans], bool)
    if b"\r" in masked:
        numbers += np.flatnonzero(text == ord("\r")).searchsorted(starts)
    return np.column_stack([starts, ends]), numbers, widths


def _steadiest(sample: str) -> str:
    """Return the separator that splits the most lines into one number of cells."""
    lines = [line for line in sample.split("\n") if line.strip(" \t,;|")][: 2 * N_SAMPLED]
    votes: dict[str, int] = {}
    for separator in _SEPARATORS:
        rows = [line.split(None if separator == " " else separator) for line in lines]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
        if separator == " ":
            # Words have spaces too, so ask for numbers, and for no other separator in most rows.
            words = [[c for c in row if not is_number(c)] for row in rows if len(row) == width]
            is_table = any(len(row) < width or '""' in row for row in words)
            n_otherwise = sum(bool(re.search("[,;|]", "".join(row))) for row in words)
            count *= (
                is_table and count > len(lines) / 2 and 2 * max(n_otherwise, votes["\t"]) < count
            )
            count *= not any(re.fullmatch(r"\d{1,3} 0\d\d", line) for line in lines)  # 12 000
        elif separator == "\t" and count:
            count *= not re.search(r"(?<![^\t\n])( *[-\d.]+ +){2}[-\d.]+ *\t", sample)
        votes[separator] = count
    best = max(votes, key=votes.__getitem__)
    return best if votes[best] > 1 or votes[best] >= len(lines) / 2 > 0 else _ONE_COLUMN


def _is_from_r(sample: str, separator: str) -> bool:
    """Say whether every word is quoted, but for those that R leaves bare."""
    cells = set(sample.rpartition("\n")[0].replace(separator, "\n").split("\n"))
    return '""' in cells and {c for c in cells if c[:1].isalpha()} <= {"NA", "NaN", "TRUE", "FALSE"}


def _empty_bare_na(data: bytes, masked: bytes | bytearray, stop: bytes) -> bytes:
    emptied, stop = bytearray(data), re.escape(stop)
    for found in re.finditer(rb"NA(?<![^%s\n]NA)(?=[%s\n])" % (stop, stop), masked):
        emptied[found.start() : found.end()] = b'""'
    return bytes(emptied)


def _spoil_codes(data: bytes, mark: str) -> bytes:
    """Put a letter for the needless 0 of codes such as 007, so that pandas cannot parse them."""
    text, zeros = np.frombuffer(data, np.uint8), []
    for start in range(0, len(text), _CACHE_BYTES):
        part = text[start : start + _CACHE_BYTES + 2]
        is_digit = part - ord("0") < 10
        may_lead = ~is_digit & (part != ord(mark))
        is_zero = may_lead[:-2] & (part[1:-1] == ord("0")) & is_digit[2:]
        zeros.append(start + 1 + np.flatnonzero(is_zero))
    found = np.concatenate(zeros)
    # After a digit or an e, a sign is part of a date or an exponent.
    is_inside = np.isin(text[found - 1], [*b"-+"]) & np.isin(text[found - 2], [*b"0123456789eE"])
    is_inside |= np.isin(text[found + 2], [*b"/:-"])  # the start of a date or a time
    if is_inside.all():
        return data
    spoilt = text.copy()
    spoilt[found[~is_inside]] = ord("x")
    return spoilt.tobytes()


def _is_safe(column: Column) -> bool:
    """Say whether pandas read numbers, which are neither infinite nor too long to keep whole."""
    return column.dtype.kind in "if" and not np.fmax.reduce(np.abs(column)) >= 1e15


def _out_of_place(number: int) -> ValueError:
    return ValueError(f"Line {number} has a quotation mark out of place. Correct or remove it.")
