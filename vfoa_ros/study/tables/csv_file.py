"""The one reader of CSV. It reads tables as editors and spreadsheets save them."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import read_text
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.limits import MAX_TABLE_BYTES
from vfoa_ros.study.tables import cells
from vfoa_ros.study.tables.workbook import sheets_as_text

Names = NDArray[np.object_]

_SEPARATORS = ",;\t|"
_MAX_TITLE_LINES = 50
_MAX_COLUMNS = 5000
_MAX_CELLS = 150_000_000
_SAMPLE_CHARACTERS = 200_000
_SPARE_COLUMNS = 2
"""Room for separators at the end of rows that the header lacks."""
_UNITS = {"s", "sec", "seconds"}
_QUICK_MISSING = ["", "NA", "N/A", "#N/A", "NaN", "nan"]
"""The usual missing values, which keep a column on pandas' fast path."""


class MissingColumnsError(InputError):
    """The file is not the kind of table that was asked for."""


@dataclass(frozen=True)
class Layout:
    """How a file is written, for whoever adds a row to it."""

    header_line: int = 0
    separator: str = ","
    names: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    """The `column_key` of every column, in order; empty for one without a name."""
    decimal: str = "."


@dataclass(frozen=True)
class Table:
    """The non-empty rows of a file. Each method converts one column, or names the bad line."""

    path: Path | str
    headers: dict[str, str]
    """Each column's name as it was written, by its `column_key`."""
    _cells: pd.DataFrame
    layout: Layout

    def __len__(self) -> int:
        return len(self._cells)

    def __contains__(self, column: str) -> bool:
        return column in self.headers

    def numbers(self, column: str) -> Array:
        """NaN where the cell is empty, and throughout if the column is absent."""
        return self.convert(column, cells.parse_number)

    def seconds(self, column: str) -> Array:
        return self.convert(column, cells.parse_seconds)

    def flags(self, column: str) -> Array:
        values = self.convert(column, cells.parse_flag)
        self.refuse((values != 0) & (values != 1) & ~np.isnan(values), f"{column} must be 0 or 1")
        return values

    def names(self, column: str, known: Iterable[str] = ()) -> Names:
        """Text, in one spelling per name: that of `known` if it is there. Empty if absent."""
        if column not in self:
            return np.full(len(self), "", dtype=object)
        codes, written = pd.factorize(self._cells[column])
        names = [cells.parse_name(str(text)) for text in written]
        commonest_first = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")
        spelling = cells.spellings((names[code] for code in commonest_first), known)
        return np.array([*(spelling[name] for name in names), ""], dtype=object)[codes]

    def line(self, row: int) -> int:
        return int(self._cells.index[row])

    def refuse(self, bad_rows: NDArray[np.bool_] | np.bool_, problem: str) -> None:
        """Raise for the first of the bad rows, if there is one."""
        if bad_rows.any():
            raise InputError(f"{self.path}, line {self.line(int(bad_rows.argmax()))}: {problem}.")

    def convert(self, column: str, parse: Callable[[str, str], float]) -> Array:
        """`parse` gets each cell that is not yet a number, and the file's decimal mark."""
        if column not in self:
            return np.full(len(self), np.nan)
        raw = self._cells[column]
        if raw.dtype.kind in "fiu":
            values = raw.to_numpy(dtype=np.float64, na_value=np.nan)
        else:
            codes, written = pd.factorize(raw)
            parsed = np.full(len(written) + 1, np.nan)
            for code, cell in enumerate(written.tolist()):
                try:
                    parsed[code] = (
                        cell if isinstance(cell, float) else parse(str(cell), self.layout.decimal)
                    )
                except ValueError as error:
                    self.refuse(codes == code, f"'{str(cell)[:60]}' in column {column} {error}")
            values = parsed[codes]
        self.refuse(np.isinf(values), f"{column} is infinite. Correct it, or leave the cell empty")
        return values


def read_table(
    path: Path,
    required: Sequence[str],
    text: Sequence[str] | None = ("person", "target"),
    aliases: Mapping[str, str] | None = None,
    max_bytes: int = MAX_TABLE_BYTES,
) -> Table:
    """The table under the first line that has the `required` columns, which may be patterns.

    Columns go by their `column_key`, after `aliases`. Those in `text` (None: all) are not taken
    for numbers until asked.
    """
    sheets = table_texts(path, max_bytes)
    fitting, problems = {}, []
    for title in sheets:
        lines = io.StringIO(sheets[title][:_SAMPLE_CHARACTERS], newline="")
        try:
            fitting[title] = _find_header(path, lines, required, aliases or {}), lines
        except MissingColumnsError as error:
            problems.append(error)
    if not fitting:
        raise problems[0]
    if len(fitting) > 1:
        raise InputError(
            f"{path} has such a table on the sheets {', '.join(fitting)}. "
            "Hide all but one, or save that one as CSV."
        )
    title, (header, lines) = fitting.popitem()
    content = sheets.pop(title)
    start = len(content[: lines.tell()].encode())
    header = replace(header, decimal=_decimal_mark(lines.read(), header.separator))
    if "\0" in content:
        raise InputError(f"{path} holds zero bytes, so it is damaged or not text. Save it again.")
    if max(map(content.count, "\r\n")) * len(header.keys) > _MAX_CELLS:
        raise InputError(
            f"{path} has more than the limit of {_MAX_CELLS // 10**6} million cells. "
            "Split it, or remove the columns that are not needed."
        )
    # Bytes take a quarter of the memory that a StringIO would.
    body = io.BytesIO(content.encode())
    del content
    body.seek(start)
    frame = _parse(path, body, header, header.keys if text is None else text)
    written = {key: name for key, name in zip(header.keys, header.names, strict=True) if key}
    return Table(path, written, frame, header)


def table_texts(path: Path, max_bytes: int) -> dict[str, str]:
    """A workbook's sheets by title, or the one text of any other file."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is a spreadsheet's own format. Save it as CSV or .xlsx.")
    if path.suffix.lower() == ".xlsx":
        return sheets_as_text(path) or {"": ""}
    return {"": read_text(path, max_bytes).lstrip("\ufeff")}


def table_from(frame: pd.DataFrame, required: Sequence[str], path: Path | None = None) -> Table:
    """A table that is already in memory, under the same rules.

    Its rows count from 1, unless they are from a `path` and have its line numbers as their index.
    """
    name = path or "The table"
    headers = {column_key(str(column)): str(column) for column in frame.columns}
    _check_header(name, [column_key(str(column)) for column in frame.columns])
    if missing := [column for column in required if column not in headers]:
        raise MissingColumnsError(f"{name} has no column named {', '.join(missing)}. Add it.")
    frame = frame.set_axis(list(headers), axis=1)
    frame = frame if path else frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    return Table(name, headers, frame, Layout())


def column_key(header: str) -> str:
    """`Start (s)` and `START_S` both become `start_s`."""
    return re.sub(r"[\s_()\[\]-]+", "_", cells.folded(cells.parse_name(header))).strip("_# ")


def _find_header(
    path: Path, lines: io.StringIO, required: Sequence[str], aliases: Mapping[str, str]
) -> Layout:
    missing = list(required)
    for number, line in enumerate(islice(lines, _MAX_TITLE_LINES), start=1):
        for separator in _SEPARATORS:
            try:
                names = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            except csv.Error:
                continue
            keys = [aliases.get(key, key) for key in map(column_key, names)]
            lacking = [c for c in required if not any(map(re.compile(c).fullmatch, keys))]
            if not lacking:
                _check_header(path, keys)
                return Layout(number, separator, tuple(map(cells.parse_name, names)), tuple(keys))
            missing = min(missing, lacking, key=len)
    raise MissingColumnsError(
        f"{path} has no column named {', '.join(missing)}. "
        f"It needs a header line with: {', '.join(required)}."
    )


def _check_header(path: Path | str, keys: list[str]) -> None:
    if len(keys) > _MAX_COLUMNS:
        raise InputError(f"{path} has over {_MAX_COLUMNS} columns. Remove those not needed.")
    for key in filter(None, keys):
        if keys.count(key) > 1:
            raise InputError(f"{path} has two columns named {key}. Rename or remove one.")


def _decimal_mark(sample: str, separator: str) -> str:
    """The mark that most numbers use. Between commas, a decimal comma has to be in quotes."""
    comma = r'"[+-]?\d+,\d+"' if separator == "," else r"\d,\d+(?![\d.,])"
    points = re.findall(r"\d\.\d+(?!\d|,\d)" if separator != "," else r"\d\.\d", sample)
    return "," if len(re.findall(comma, sample)) > len(points) else "."


def _parse(path: Path, body: io.BytesIO, header: Layout, text: Sequence[str]) -> pd.DataFrame:
    spare = [f" spare {index}" for index in range(_SPARE_COLUMNS)]
    keys = [key or f" unnamed {index}" for index, key in enumerate(header.keys)]
    options: dict[str, Any] = {
        "names": keys + spare,
        "dtype": dict.fromkeys([*text, *spare], object),
        "na_values": {key: [""] if key in text else _QUICK_MISSING for key in keys + spare},
    }
    too_long = (
        f"it has more cells than the header. Put text that holds '{header.separator}' in quotes"
    )
    try:
        with warnings.catch_warnings():
            # A column of mixed cells is converted cell by cell later.
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            frame: pd.DataFrame = pd.read_csv(
                body,
                sep=header.separator,
                decimal=header.decimal,
                index_col=False,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                **options,
            )
    except pd.errors.ParserWarning:
        raise InputError(f"{path}, line {header.header_line + 1}: {too_long}.") from None
    except pd.errors.ParserError as error:
        line = re.search(r"fields in line (\d+)", str(error))
        if line is None:
            raise InputError(f"{path} has a quotation mark that is never closed. Add it.") from None
        raise InputError(f"{path}, line {header.header_line + int(line[1])}: {too_long}.") from None
    frame.index = frame.index + header.header_line + 1
    table = Table(path, {}, frame, header)
    filled = frame.notna()
    table.refuse(filled[spare].any(axis=1).to_numpy(), too_long)
    return _without_non_data(frame, filled, header)


def _without_non_data(frame: pd.DataFrame, filled: pd.DataFrame, header: Layout) -> pd.DataFrame:
    """Drops empty rows, `#` comments, a row of units, and a header that joined files repeat."""
    count = filled.sum(axis=1).to_numpy()
    drop = count == 0
    first = frame.iloc[:, 0]
    if first.dtype.kind == "O":
        lone = np.flatnonzero(count == 1)
        drop[lone] = [
            isinstance(cell, str) and cell.strip()[:1] in ("", "#") for cell in first.iloc[lone]
        ]
        repeats = (first == header.names[0]) & frame.iloc[:, 1].isin(header.names[1:2])
        drop |= repeats.to_numpy(dtype=bool)
    # R writes an empty row as NA throughout, in the columns of names too.
    lacks_first = first.isin(_QUICK_MISSING) if first.dtype.kind == "O" else first.isna()
    suspects = frame[lacks_first.to_numpy()]
    drop[lacks_first.to_numpy()] |= (
        (suspects.isna() | suspects.isin(_QUICK_MISSING)).all(axis=1).to_numpy(dtype=bool)
    )
    if len(frame):
        units = {cells.folded(str(cell)).strip("()[]") for cell in frame.iloc[0].dropna()}
        drop[0] |= bool(units & _UNITS) and not any(map(str.isdigit, "".join(units)))
    return frame[~drop] if drop.any() else frame
