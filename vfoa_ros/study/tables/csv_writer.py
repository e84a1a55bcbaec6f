"""The one writer of CSV: UTF-8 with commas, in which names stay text for spreadsheets."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from vfoa_ros.study.tables.cells import as_text

Columns = Mapping[str, NDArray[Any]]

DECIMALS = 6


def write_table(table: pd.DataFrame, path: Path) -> None:
    columns = {
        str(name): values.to_numpy(dtype=None if values.dtype.kind == "f" else object)
        for name, values in table.items()
    }
    write_chunks([columns], path, whole=".0")  # So that a column of floats reads back as one.


def write_chunks(chunks: Iterable[Columns], path: Path, whole: str = "") -> None:
    """A long table, a piece at a time. `whole` follows a float that has no decimals.

    Rows are put together from padded bytes, which is ten times faster than DataFrame.to_csv.
    """
    with path.open("wb") as file:
        for index, columns in enumerate(chunks):
            if index == 0:
                file.write((",".join(map(cell_text, columns)) + "\n").encode())
            ends = [","] * (len(columns) - 1) + ["\n"]
            pieces = [
                piece
                for values, end in zip(columns.values(), ends, strict=True)
                for piece in _pieces(values, whole, end)
            ]
            file.write(np.rec.fromarrays(pieces).tobytes().translate(None, b"\0"))


def cell_text(value: object) -> str:
    if not isinstance(value, str):
        return str(round(value, DECIMALS) if isinstance(value, float) else value)
    text = as_text(value)
    return '"' + text.replace('"', '""') + '"' if set(text) & set('",;|\t\r\n') else text


def _pieces(values: NDArray[Any], whole: str, end: str) -> list[NDArray[np.bytes_]]:
    """Each cell and what follows it, in parts that are padded with zero bytes."""
    if values.dtype.kind != "f":
        return [_formatted(values, cell_text, end)]
    known = np.isfinite(values)
    scaled = np.rint(np.where(known, values, 0.0) * 10**DECIMALS)
    units, decimals = np.divmod(np.abs(scaled), 10**DECIMALS)
    first, last = np.divmod(decimals.astype(np.intp), 1000)
    # The half keeps the sign of -0.3, and is cut off again.
    signed = np.where(known, np.where(scaled < 0, -1, 1) * (units + 0.5), np.nan)
    first_texts, last_texts = _decimal_texts(whole, end)
    return [
        _formatted(signed, lambda number: f"{number:.1f}"[:-2]),
        first_texts[np.where(known, first + 1000 * (last == 0), -1)],
        last_texts[last],
    ]


def _formatted(
    values: NDArray[Any], text: Callable[[Any], str], end: str = ""
) -> NDArray[np.bytes_]:
    """Each distinct value is formatted once. A missing one is empty."""
    codes, distinct = pd.factorize(values)
    return np.array([(cell + end).encode() for cell in (*map(text, distinct.tolist()), "")])[codes]


@cache
def _decimal_texts(whole: str, end: str) -> tuple[NDArray[np.bytes_], NDArray[np.bytes_]]:
    """The first three decimals, then the same where no more follow; and the last three."""
    digits = [f"{number:03}" for number in range(1000)]
    final = [whole, *(f".{each.rstrip('0')}" for each in digits[1:])]
    first = [*(f".{each}" for each in digits), *final, ""]
    return np.array(first, "S"), np.array([each.rstrip("0") + end for each in digits], "S")
