from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pympi.Elan import Eaf

from vfoa_ros.core.errors import InputError
from vfoa_ros.study.annotation.labels import read_labels

LOOKS = [(0, 1500, "robot"), (1500, 2250, " Robot\n"), (3000, 4000, "elsewhere"), (4000, 5000, "")]
ROWS = [["child", 0, 1.5, "robot"], ["child", 1.5, 2.25, "robot"], ["child", 3, 4, "elsewhere"]]
NAME = 'Zoë <b>&"'


def document(*tiers):
    """Each tier is its name, its participant and its annotations."""
    eaf = Eaf()
    for name, participant, annotations in tiers:
        eaf.add_tier(name, part=participant)
        for annotation in annotations:
            eaf.add_annotation(name, *annotation)
    return eaf


def rows(eaf, tmp_path):
    eaf.to_file(tmp_path / "coder.EAF")
    return read_labels(tmp_path / "coder.EAF").table.to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "participant"),
    [("child", None), ("child_gaze", None), ("Gaze@child", None), ("coding", "child")],
)
def test_the_person_is_the_participant_or_in_the_tiers_name(tmp_path, name, participant):
    assert rows(document((name, participant, LOOKS)), tmp_path) == ROWS


def test_a_transcript_beside_the_gaze_tier_is_left_out(tmp_path):
    eaf = document(("child", "child", [(0, 900, "hello NAO")]), ("child looks at", "child", LOOKS))
    eaf.add_linguistic_type("words", "Symbolic_Subdivision", timealignable=False)
    eaf.add_tier("words", "words", parent="child")
    for word in ("hello", "NAO"):
        eaf.add_ref_annotation("words", "child", 100, word)
    assert rows(eaf, tmp_path) == ROWS


def test_a_dependent_tier_has_its_parents_times(tmp_path):
    eaf = document(("turns", "child", [(1000, 2000, "x")]))
    eaf.add_linguistic_type("label", "Symbolic_Association", timealignable=False)
    eaf.add_tier("gaze", "label", parent="turns", part="child")
    eaf.add_ref_annotation("gaze", "turns", 1500, "robot")
    assert rows(eaf, tmp_path) == [["child", 1, 2, "robot"]]
    ((own_id, annotation),) = eaf.tiers["gaze"][1].items()
    eaf.tiers["gaze"][1][own_id] = (own_id, *annotation[1:])
    with pytest.raises(InputError, match="no start and end"):
        rows(eaf, tmp_path)


def test_two_coders_in_one_file_are_not_mixed(tmp_path):
    with pytest.raises(InputError, match="gaze A, gaze B"):
        rows(document(("gaze A", "child", LOOKS), ("gaze B", "child", LOOKS)), tmp_path)


def test_the_videos_offset_counts(tmp_path):
    eaf = document(("child", None, LOOKS[:1]))
    eaf.add_linked_file("file:///a.wav", time_origin=70)
    eaf.add_linked_file("file:///a.mp4", mimetype="video/mp4", time_origin=2000)
    assert rows(eaf, tmp_path) == [["child", 2, 3.5, "robot"]]
    eaf.add_linked_file("file:///b.mp4", mimetype="video/mp4")
    with pytest.raises(InputError, match="different offsets"):
        rows(eaf, tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not an ELAN file"),
        ("<html/>", "not an ELAN file"),
        ('<?xml version="1.0" encoding="unknown"?><a/>', "not an ELAN file"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><ANNOTATION_DOCUMENT>&b;</ANNOTATION_DOCUMENT>', "DOCTYPE"),
        ('<!DOCTYPE a [<!ENTITY b SYSTEM "notes.txt">]><ANNOTATION_DOCUMENT/>', "DOCTYPE"),
        (
            '<ANNOTATION_DOCUMENT><TIME_ORDER><TIME_SLOT TIME_VALUE="1e99"/></TIME_ORDER>'
            "</ANNOTATION_DOCUMENT>",
            "milliseconds",
        ),
    ],
)
def test_odd_xml_is_explained(tmp_path, text, cause):
    (tmp_path / "a.eaf").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_labels(tmp_path / "a.eaf")


@pytest.fixture(scope="module")
def intact(tmp_path_factory):
    path = tmp_path_factory.mktemp("elan") / "a.eaf"
    document(("child", None, LOOKS)).to_file(path)
    return path


@given(
    st.dictionaries(
        st.integers(0, 40), st.sampled_from(["", "ts2", "a2", "-1", "9" * 400, "gaze"]), max_size=5
    )
)
def test_any_attribute_values_give_labels_or_a_message(intact, changes):
    parts = intact.read_text().split('"')
    for index, value in changes.items():
        parts[2 * index + 1] = value
    intact.with_stem("changed").write_text('"'.join(parts))
    with suppress(InputError):
        table = read_labels(intact.with_stem("changed")).table
        assert (table["end_s"] > table["start_s"]).all()


@pytest.fixture
def result(tmp_path, vfoa):
    """Two seconds each on the robot, away, hidden, and on the robot again."""
    time_s = np.arange(240) / 30
    frames = pd.DataFrame({"time_s": time_s, "person": NAME, "x": 0, "y": 0, "z": 2})
    frames[["gaze_x", "gaze_y", "gaze_z"]] = np.repeat(
        [[0, 0, -1], [1, 0, 0], [np.nan] * 3, [0, 0, -1]], 60, axis=0
    )
    frames.to_csv(tmp_path / "frames.csv", index=False)
    (tmp_path / "scene.yaml").write_text(
        "targets: {robot: {position: [0, 0, 1]}, toy: {position: [-1, 0, 2]}}"
    )
    assert (
        vfoa("analyze", tmp_path, "--out", tmp_path / "out", "--estimator", "cone").returncode == 0
    )
    return tmp_path / "out"


def test_an_export_links_the_video_offers_the_targets_and_reads_back(result, vfoa):
    (video := result.parent / "séance 1.mp4").touch()
    assert vfoa("export", result, "--video", video).returncode == 0
    assert [path.stat().st_mode & 0o077 for path in result.glob("*eaf*")] == [0]
    eaf = Eaf(result / "fixations.eaf")
    assert eaf.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "../séance 1.mp4"
    offered = [values[0][0] for values, _ in eaf.get_cv_entries("targets").values()]
    assert offered == ["robot", "toy", NAME, "elsewhere", "unseen", "excluded", "unsure"]
    labels = read_labels(result / "fixations.eaf")
    assert list(labels.at(NAME, np.array([1, 3, 5, 7]))) == ["robot", "elsewhere", "", "robot"]
    fixations = pd.read_csv(result / "fixations.csv")[["start_s", "end_s"]].to_numpy()
    assert labels.table.query("target == 'robot'")[
        ["start_s", "end_s"]
    ].to_numpy() == pytest.approx(fixations, abs=0.001)


def test_a_causal_result_is_exported_with_the_true_times(result, vfoa):
    assert vfoa("analyze", result, "--out", result, "--estimator=cone", "--causal").returncode == 0
    assert vfoa("export", result).returncode == 0
    found = read_labels(result / "fixations.eaf").table.drop(columns="person").to_numpy().tolist()
    assert found == [[0, 2, "robot"], [2, 4, "elsewhere"], [6, 8, "robot"]]


def test_a_coders_work_is_never_overwritten(result, vfoa):
    assert "No video" in vfoa("export", result).stdout
    (result / "fixations.eaf").write_text("corrected")
    assert vfoa("export", result).returncode == 2
    assert vfoa("analyze", result.parent, "--out", result).returncode == 0
    assert (result / "fixations.eaf").read_text() == "corrected"
