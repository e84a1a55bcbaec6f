"""The sheets of an .xlsx file as CSV text, so that one reader serves both."""

import csv
import datetime
import io
import warnings
import zipfile
from pathlib import Path
from typing import Any

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import require_file
from vfoa_ros.core.limits import MAX_WORKBOOK_BYTES

_MAX_CELLS = 2_000_000


def sheets_as_text(path: Path) -> dict[str, str]:
    """By title, the sheets that are not hidden. A line is the row of that number."""
    import openpyxl  # Slow to import.

    require_file(path)
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked_bytes = sum(part.file_size for part in archive.infolist())
        if unpacked_bytes > MAX_WORKBOOK_BYTES:
            raise OverflowError
        with warnings.catch_warnings(), path.open("rb") as file:
            warnings.simplefilter("ignore")  # About styles and drop-down lists.
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return {s.title: _text(s) for s in book.worksheets if s.sheet_state == "visible"}
    except OverflowError:
        raise InputError(f"{path} is too large a workbook. Save its sheet as CSV.") from None
    except (zipfile.BadZipFile, LookupError, ValueError, SyntaxError, TypeError) as error:
        raise InputError(
            f"{path} is not a workbook that can be read, or has a password ({error}). "
            "Save it as CSV."
        ) from None


def _text(sheet: Any) -> str:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    text, cells = io.StringIO(), 0
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for row in sheet.iter_rows():
        cells += len(row) + 1
        if cells > _MAX_CELLS:
            raise OverflowError
        shown = list(map(_shown, row))
        while shown and not shown[-1]:
            shown.pop()
        writer.writerow(shown)
    return text.getvalue()


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 3), 60)
        # Excel takes a typed 1:30 for an hour and a half, but shows it as the m:ss that was meant.
        with_seconds = f":{seconds:06.3f}" if "s" in cell.number_format.lower() else ""
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}{with_seconds}"
    return "" if value is None else str(value)
