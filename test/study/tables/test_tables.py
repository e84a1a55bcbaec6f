"""Files as people save them give the clean file's result, or a message that names the cause."""

import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vfoa_ros.core import limits
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.study.annotation.labels import read_labels
from vfoa_ros.study.tables import cells
from vfoa_ros.study.tables.frames_reader import read_timeline
from vfoa_ros.study.tables.marks import read_marks
from vfoa_ros.study.tables.speech import read_speech

FRAMES = """\
time_s,person,x,y,z,gaze_x,gaze_y,gaze_z,speaking
0.0,child,-0.551,0.012,1.804,0.6,0.0,-0.8,0
0.0,Zoé,0.55,-0.1,1.8,,,,1
61.25,child,,,,,,,0
61.25,Zoé,0.55,-0.1,1.81,-1.0,0.0,0.0,1
"""
LABELS = "person,start_s,end_s,target\nchild,0.0,1.125,robot\nchild,1.125,61.25,Zoé\n"
SPEECH = "person,start_s,end_s\nchild,0.0,1.125\nZoé,1.125,61.25\n"
MARKS = "time_s,kind,label,person,target\n0.0,phase,warm up,,\n61.25,prompt,Look,child,Zoé\n"
READERS = {
    FRAMES: lambda path: repr(list(read_timeline(path, Scene()).snapshots())),
    LABELS: lambda path: read_labels(path).table.to_csv(),
    SPEECH: lambda path: repr(read_speech(path)),
    MARKS: read_marks,
}


def european(text):
    return text.replace(",", ";").replace(".", ",")


def header(change):
    return lambda text: change(text.split("\n", 1)[0]) + "\n" + text.split("\n", 1)[1]


WAYS = {
    "excel in europe": lambda text: european(text).replace("\n", "\r\n").encode("cp1252"),
    "excel utf-8": lambda text: text.encode("utf-8-sig"),
    "excel unicode text": lambda text: text.replace(",", "\t").encode("utf-16"),
    "libreoffice in europe": lambda text: re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', text),
    "old mac line ends": lambda text: text.replace("\n", "\r"),
    "header case": header(str.upper),
    "units in the header": header(lambda line: line.replace("_s", " (s)")),
    "title": lambda text: "Séance 3, 12 May\n\n" + text,
    "separator hint": lambda text: "sep=;\n" + european(text),
    "blank rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "spaces": lambda text: text.replace(",", " , "),
    "NA": lambda text: text.replace(",,,,", ",NA,n/a,#N/A,"),
    "clock times": lambda text: text.replace("61.25", "0:01:01.25"),
    "clock times in europe": lambda text: european(text.replace("61.25", "01:01.250")),
    "clock times in america": lambda text: text.replace("61.25", "12:01:01.25 AM"),
    "an empty row from R": lambda text: text + "NA,NA,NA\n",
    "metres in the header": header(lambda line: line.replace(",x,y,z", ",X (m),Y (m),Z (m)")),
    "stop for end": header(lambda line: line.replace("end_s", "Stop")),
    "decomposed accents": lambda text: text.replace("é", "e\u0301"),
    "comment": lambda text: text + "# checked\n",
}


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def write(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("clean", READERS, ids=["frames", "labels", "speech", "marks"])
def test_ordinary_files_read_like_the_clean_one(save, clean, way):
    assert READERS[clean](save(WAYS[way](clean))) == READERS[clean](save(clean))


def test_the_clean_frames_file_has_the_values_written_in_it(save):
    text = FRAMES.replace("61.25,child", "61.25,CHILD.").replace("-0.8,0", "-0.8,FALSE")
    timeline = read_timeline(save(text.replace("-1.0", "-2.0")), Scene(people={"Child": {}}))
    assert timeline.time_s.tolist() == [0, 61.25]
    child, zoe = timeline.people["Child"], timeline.people["Zoé"]
    np.testing.assert_equal(child.position, [[-0.551, 0.012, 1.804], [np.nan] * 3])
    np.testing.assert_equal(zoe.gaze, [[np.nan] * 3, [-1, 0, 0]])
    assert child.speaking.tolist() == [0, 0]
    assert np.isnan(child.head).all()


def test_rows_may_come_in_any_order_and_with_clock_stamps(save):
    lines = FRAMES.replace("\n0.0,", "\n1700000000.5,").replace("61.25", "1700000001").splitlines()
    timeline = read_timeline(save("\n".join([lines[0], *lines[:0:-1]])), Scene())
    assert timeline.time_s.tolist() == [0, 0.5]
    assert timeline.people["Zoé"].position[:, 2].tolist() == [1.8, 1.81]


@pytest.mark.parametrize(
    ("clean", "old", "new", "message"),
    [
        (FRAMES, ",z,", ",depth,", "no column named z"),
        (FRAMES, "gaze_y", "other", "no column named gaze_y"),
        (FRAMES, "gaze_y", "X", "two columns named x"),
        (FRAMES, "1.81", "1810", "line 5: .* millimetres"),
        (FRAMES, "1.81", "", "line 5: only some of x, y, z"),
        (FRAMES, "1.81", "inf", "line 5: z is infinite"),
        (FRAMES, "1.81", "far", "line 5: 'far' in column z is not a number"),
        (FRAMES, "1.81", "1,81", "line 5: it has more cells"),
        (FRAMES, "-0.551,0.012,1.804", "-0,551,0,012,1,804", "line 2: it has more cells"),
        (FRAMES, "1.81", '"1,810"', "line 5: .* decimal mark or a thousands separator"),
        (FRAMES, "1.81", '"1.81', "quotation mark"),
        (FRAMES, "61.25,child", "0,child", "line 4: this person already has a row"),
        (FRAMES, "61.25", "90000", "limit of 24 hours"),
        (FRAMES, "Zoé", "Unseen", "line 3: .* reserved"),
        (FRAMES, "0.0,1\n", "0.0,2\n", "line 5: speaking must be 0 or 1"),
        (LABELS, "1.125,61.25", "61.25,1.125", "line 3: end_s is before start_s"),
        (LABELS, "1.125,61.25", "1,61.25", "both 'robot' and 'Zoé' at 1 s"),
        (LABELS, "61.25", "1:75", "line 3: '1:75' .* not a time"),
        (SPEECH, "Zoé", "", "line 3: person is empty"),
        (MARKS, "prompt", "promt", "line 3: kind must be"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_gets_a_message_with_the_line_and_the_cause(save, clean, old, new, message):
    with pytest.raises(InputError, match=message):
        READERS[clean](save(clean.replace(old, new)))


@pytest.mark.parametrize(
    ("count", "step_s"),
    [(limits.MAX_PEOPLE_AT_ONCE + 1, 0), (limits.MAX_PEOPLE_PER_RECORDING + 1, 1)],
)
def test_too_many_people_are_refused(save, count, step_s):
    rows = "".join(f"{index * step_s},p{index},0,0,1\n" for index in range(count))
    with pytest.raises(InputError, match="limit"):
        read_timeline(save("time_s,person,x,y,z\n" + rows), Scene())


def test_an_oversized_table_is_refused_unread(tmp_path):
    with (tmp_path / "frames.csv").open("wb") as file:
        file.truncate(limits.MAX_TABLE_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit"):
        read_timeline(tmp_path / "frames.csv", Scene())


@given(st.text("='+-@a ", max_size=5).map(str.strip))
def test_names_stay_text_in_spreadsheets_and_come_back(name):
    assert not cells.as_text(name).startswith(("=", "+", "-", "@"))
    assert cells.parse_name(cells.as_text(name)) == name


@given(st.floats(-1e7, 1e7), st.sampled_from(["{:.2f}", "{:,.2f}", "{:.9e}"]), st.booleans())
def test_numbers_in_either_convention(value, style, decimal_comma):
    text = style.format(value)
    expected = float(text.replace(",", ""))
    written = text.translate(str.maketrans(",.", ".,")) if decimal_comma else text
    assert cells.parse_number(written, "," if decimal_comma else ".") == expected


PIECES = st.sampled_from(
    [*',;"\n\r\t\0:#-.9é', "", "1e308", "-1e400", "9" * 30, "NA", "True", "x", "person", ",r:x"]
)


@settings(max_examples=200)
@given(
    st.sampled_from(list(READERS)),
    st.lists(st.tuples(st.integers(0, 200), st.integers(0, 8), PIECES), min_size=1, max_size=4),
)
def test_damage_never_raises_anything_but_an_input_error(save, clean, edits):
    text = clean
    for place, length, piece in edits:
        place %= len(text) + 1
        text = text[:place] + piece + text[place + length :]
    with suppress(InputError):
        assert READERS[clean](save(text)) is not None
