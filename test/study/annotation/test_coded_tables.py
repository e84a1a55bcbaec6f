"""BORIS exports and sampled labels."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vfoa_ros.core.errors import InputError
from vfoa_ros.study.annotation.labels import read_labels

ROWS = [["child", 1, 2.5, "robot"], ["child", 2.5, 4, "therapist"]]

AGGREGATED = """\
Observation id,Time offset (s),Subject,Behavior,Behavioral category,Behavior type,Start (s),Stop (s)
s1,0.0,child,robot,Gaze,STATE,1.000,2.500
s1,0.0,child,speaks,Voice,STATE,2.000,9.000
s1,0.0,child,therapist,Gaze,STATE,2.500,4.000
"""
OLD_AGGREGATED = """\
Media file\tSubject\tBehavior\tBehavioral category\tModifiers\tBehavior type\tStart (s)\tStop (s)
a.mp4\tchild\tlooks at\t\trobot|smiling\tSTATE\t1\t2.5
a.mp4\tchild\tspeaks\t\t\tSTATE\t2\t3
a.mp4\tchild\tclaps\t\t\tPOINT\t2\t2
a.mp4\tchild\tlooks at\t\ttherapist|None\tSTATE\t2.5\t4
"""
TABULAR = """\
Observation id,Time offset (s),Subject,Behavior,Modifier #1,Behavior type,Time,Comment
s1,10,child,Look at robot,None,START,11.000,
s1,10,child,therapist,,START,12.500,
s1,10,child,Look at robot,None,STOP,12.500,"late, perhaps"
s1,10,child,therapist,,STOP,14.000,
"""
OLD_TABULAR = """\
Observation id,s1,,,,,
,,,,,,
Media file(s),,,,,,
Player #1,a.mp4,,,,,
Time offset (s),-0.5,,,,,
,,,,,,
Time,Media file path,Subject,Behavior,Modifier 1,Comment,Status
0.5,a.mp4,child,gaze,robot,,START
2,a.mp4,child,gaze,robot,,STOP
2,a.mp4,child,gaze,therapist,,START
3.5,a.mp4,child,gaze,therapist,,STOP
"""
LONG = "time_s,person,target\n5,child,robot\n5,mother,child\n10,child,toy\n10,mother,NA\n"
WIDE = "Time;child;mother;Notes\n0:00:05;robot;Child;fussy\n0:00:10;toy;;\n"


def labels(tmp_path, text):
    (tmp_path / "labels.csv").write_text(text)
    return read_labels(tmp_path / "labels.csv")


@pytest.mark.parametrize("text", [AGGREGATED, OLD_AGGREGATED, TABULAR, OLD_TABULAR])
def test_every_boris_export_gives_the_same_labels(tmp_path, text):
    assert labels(tmp_path, text).table.to_numpy().tolist() == ROWS


def test_boris_points_without_a_subject_are_samples(tmp_path):
    found = labels(tmp_path, "Subject,Behavior,Behavior type,Time\n,robot,POINT,5\n")
    assert found.table.to_numpy().tolist() == [["No focal subject", 5, 5, "robot"]]


@pytest.mark.parametrize("text", [LONG, WIDE])
def test_a_sample_labels_only_its_nearest_frame(tmp_path, text):
    found, time_s = labels(tmp_path, text), np.array([4.9, 4.99, 5.1, 7, 10.02])
    assert list(found.at("child", time_s)) == ["", "robot", "", "", "toy"]
    assert list(found.at("mother", time_s)) == ["", "child", "", "", ""]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (AGGREGATED.replace("s1", "s2", 1), "several observations"),
        (AGGREGATED.replace("Gaze", ""), "both 'robot' and 'speaks'"),
        (AGGREGATED.replace("4.000", "NA"), "line 4.*Stop"),
        (TABULAR.replace("STOP,14", "START,14"), "line 3.*no partner"),
        ("Subject,Behavior,Total duration (s)\nchild,robot,5\n", "aggregated or tabular"),
        (LONG.replace("10,child", ",child"), "line 4.*time_s"),
        (LONG.replace("10,child", "5,child"), "both"),
        ("time_s,person,target,Duration (s)\n5,child,robot,4\n", "give start_s and end_s"),
        ("time_s,end_s,person,target\n5,9,child,robot\n", "give start_s and end_s"),
        ("time_s,target\n5,robot\n", "time_s, person, target"),
        ("person,start_s,target\nchild,1,robot\n", "no column named end_s"),
    ],
)
def test_what_cannot_be_read_is_explained(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        labels(tmp_path, text)


@given(
    text=st.sampled_from([AGGREGATED, TABULAR, OLD_TABULAR, LONG]),
    changes=st.dictionaries(
        st.integers(0, 70),
        st.sampled_from(["", "NA", "-1", "1e308", "STOP", "POINT", "gaze", "\n"]),
        max_size=4,
    ),
)
def test_any_cells_give_labels_or_a_message(tmp_path_factory, text, changes):
    cells = [changes.get(index, cell) for index, cell in enumerate(text.split(","))]
    with suppress(InputError):
        table = labels(tmp_path_factory.getbasetemp(), ",".join(cells)).table
        assert (table["end_s"] >= table["start_s"]).all()
