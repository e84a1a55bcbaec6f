"""Table exports of Datavyu and ELAN, in the layouts that those programs write, and workbooks."""

import datetime

import openpyxl
import pytest

from vfoa_ros.core.errors import InputError
from vfoa_ros.study.annotation.labels import read_labels

EXPECTED = [["child", 0, 4, "robot"], ["child", 4, 90, "screen"]]
EXPORTS = {
    "datavyu script": "file,column,ordinal,onset,offset,target\n"
    "s1,child,1,0,4000,robot\ns1,child,2,4000,90000,screen\n",
    "datavyu cells": "child_gaze.ordinal,child_gaze.onset,child_gaze.offset,child_gaze.code01,"
    "id.ordinal,id.onset,id.offset,id.age,id.sex,\n"
    "0,0,4000,robot,0,0,90000,4,f,\n1,4000,90000,screen,,,,,,\n2,90000,91000,<code01>,,,,,,\n",
    "datavyu frames": "nFrame,time,child.ordinal,child.onset,child.offset,child.look,child.note,\n"
    "1,0,1,0,4000,robot,x,\n2,33,1,0,4000,robot,x,\n3,5000,2,4000,90000,screen,,\n4,91000,,,,,,\n",
    "datavyu as shown": "column,onset,offset,target\n"
    "child,00:00:00:000,00:00:04:000,robot\nchild,00:00:04:000,00:01:30:000,screen\n",
    "elan default": '"#file:///a.mp4 -- offset: 0, duration: 00:01:40.000"\n\n'
    "gaze\tchild\t00:00:00.000\t0.0\t00:00:04.000\t4.0\t00:00:04.000\t4.0\trobot\n"
    "gaze\tchild\t00:00:04.000\t4.0\t00:01:30.000\t90.0\t00:01:26.000\t86.0\tscreen\n"
    "words\tchild\t00:00:01.000\t1.0\t00:00:02.000\t2.0\t00:00:01.000\t1.0\thello\n",
    "elan milliseconds": '"child","",0,4000,"robot"\n"child","",4000,90000,"screen"\n',
    "elan seconds": "child\t0.0\t4.0\t4.0\trobot\nchild\t4.0\t90.0\t86.0\tscreen\n",
    "elan column for each tier": "Begin Time - msec\tEnd Time - msec\tDuration - msec\tchild\tx\n"
    "0\t4000\t4000\trobot\t\n4000\t90000\t86000\tscreen\t\n",
    "elan with a header": "Tier\tBegin Time - ss.msec\tEnd Time - ss.msec\tAnnotation\n"
    "child\t0\t4\trobot\nchild\t4\t90\tscreen\n",
}


def read(tmp_path, text):
    (path := tmp_path / "labels.txt").write_text(text)
    return read_labels(path).table.to_numpy().tolist()


@pytest.mark.parametrize("layout", EXPORTS)
def test_every_layout_gives_the_same_labels(tmp_path, layout):
    assert read(tmp_path, EXPORTS[layout]) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (EXPORTS["datavyu script"].replace("s1,child,2", "s2,child,2"), "several observations"),
        (EXPORTS["datavyu script"].replace("90000", "4000.5"), "not whole milliseconds"),
        (EXPORTS["elan seconds"].replace(".0", "").replace("90", "9"), "unit of its times"),
        ("child\t00:00:00:00\t00:00:04:00\trobot\n", "in frames only"),
        (
            "person,start_s,end_s,target\n" + "".join(f"a,{n},{n}.5,t{n}\n" for n in range(5000)),
            "5001 different names",
        ),
    ],
    ids=range(5),
)
def test_what_cannot_be_read_rightly_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_workbook_is_read_as_it_shows(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "labels.xlsx"
    book.active.append(["How to code"])
    sheet = book.create_sheet("Week 1")
    sheet.append(["Person", "Start (s)", "End (s)", "Target"])
    sheet.append(["child", 0, datetime.timedelta(seconds=4), "robot"])
    sheet.append(["child", 4.0, datetime.time(1, 30), "screen"])
    sheet["C3"].number_format = "h:mm"  # What Excel makes of a typed 1:30.
    book.save(path)
    assert read_labels(path).table.to_numpy().tolist() == EXPECTED
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(InputError, match="on the sheets Week 1, Week 1 Copy"):
        read_labels(path)
    path.write_text("not a workbook")
    with pytest.raises(InputError, match="Save it as CSV"):
        read_labels(path)
