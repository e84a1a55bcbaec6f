"""The one writer of CSV: UTF-8 with commas, in which names stay text for spreadsheets."""

from collections.abc import Callable, Iterable, Mapping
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
    write_chunks([columns], path, repr)  # With 2.0, not 2, the column reads back as floats.


def write_chunks(chunks: Iterable[Columns], path: Path, number: Callable[[float], str]) -> None:
    """A long table, a piece at a time. `number` formats a float."""
    with path.open("w", encoding="utf-8", newline="") as file:
        for index, columns in enumerate(chunks):
            if index == 0:
                file.write(",".join(map(cell_text, columns)) + "\n")
            # Joining ready-made cells is several times faster than DataFrame.to_csv.
            rows = zip(*(_cells(values, number) for values in columns.values()), strict=True)
            file.writelines(f"{','.join(row)}\n" for row in rows)


def cell_text(value: object) -> str:
    if not isinstance(value, str):
        return str(round(value, DECIMALS) if isinstance(value, float) else value)
    text = as_text(value)
    return '"' + text.replace('"', '""') + '"' if set(text) & set('",;|\t\r\n') else text


def _cells(values: NDArray[Any], number: Callable[[float], str]) -> list[str]:
    """Each distinct value is formatted once."""
    if values.dtype.kind == "f":
        # Adding zero turns -0 into 0.
        codes, distinct = pd.factorize(values.round(DECIMALS) + 0.0)
        cells = list(map(number, distinct.tolist()))
    else:
        codes, distinct = pd.factorize(values)
        cells = list(map(cell_text, distinct.tolist()))
    return list(np.array([*cells, ""], dtype=object)[codes].tolist())
