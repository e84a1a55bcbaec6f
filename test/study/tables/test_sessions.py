from pathlib import Path

import pytest

from vfoa_ros.core.errors import InputError
from vfoa_ros.study.tables.sessions import assign_sessions

NAMES = {Path("/study/ana/week1"): "week1", Path("/study/ben/week1"): "ben_week1"}


def assigned(tmp_path, *rows):
    (tmp_path / "sessions.csv").write_text("\n".join(["Session;Child;Date", *rows]))
    return assign_sessions([tmp_path], NAMES)


@pytest.mark.parametrize(
    "dates",
    [
        ("2025-03-04", "2025-03-14 00:00:00"),
        ("4.3.2025", "14.03.25"),
        ("04/03/2025", "14/03/2025"),
        ("3/4/2025", "3/14/2025"),
        ("4 March 2025", "Mar 14, 2025"),
    ],
)
def test_dates_as_spreadsheets_write_them(tmp_path, dates):
    sessions, _ = assigned(tmp_path, f"ana\\week1;007;{dates[0]}", f"Ben_Week1;ben;{dates[1]}")
    found = [(session.child, str(session.date)) for session in map(sessions.get, NAMES)]
    assert found == [("007", "2025-03-04"), ("ben", "2025-03-14")]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["week1;ana;03/04/2025"], "line 2: in this date, day and month"),
        (["week1;ana;14/03/2025", "ben_week1;ben;03/14/2025"], "line 3: this is not a date"),
        (["week1;ana;March 2025"], "not a date"),
        (["week1;ana;", "ana/week1;ben;"], "line 3: 'ana/week1' already has a different row"),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        assigned(tmp_path, *rows)


def test_a_row_for_no_recording_is_named(tmp_path):
    assert "Did you mean 'week1'" in assigned(tmp_path, "wek1;ana;")[1]["wek1"]
