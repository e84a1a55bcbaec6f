import pytest

from vfoa_ros.core.records import Answer
from vfoa_ros.study.tables.answers import append_answer, read_answers, remove_answer

FIRST = Answer(1.5, "Zoë", "robot")


@pytest.mark.parametrize(
    "saved",
    [
        "time_s,person,target\n1.5,Zoë,robot".encode(),
        'Week 1\r\nPerson;Time (s);Target;Note\r\nZoë;1,5;robot;"a\nb"\r\n\r\n'.encode("cp1252"),
        "time_s\tperson\ttarget\n0:01.5\tZoë\trobot\n7\tZoë\t\n".encode("utf-16"),
    ],
)
def test_a_row_is_added_in_the_files_own_layout_and_taken_back(tmp_path, saved):
    (path := tmp_path / "answers.csv").write_bytes(saved)
    stretch, moment = Answer(2.125, "Zoë", '=a, "b"; c', 3.25), Answer(4.0, "Zoë", "unsure")
    append_answer(path, stretch)
    append_answer(path, moment)
    assert read_answers(path) == (FIRST, stretch, moment)
    remove_answer(path, stretch)
    assert read_answers(path) == (FIRST, moment)


def test_the_first_answer_makes_a_file_that_only_its_owner_reads(tmp_path):
    path = tmp_path / "answers.csv"
    assert read_answers(path) == ()
    append_answer(path, FIRST)
    assert (read_answers(path), path.stat().st_mode & 0o077) == ((FIRST,), 0)
