import os
import shutil

import pandas as pd
import pytest
from support.study import contents, write_recording

from vfoa_ros.study.batch import study as batch
from vfoa_ros.study.batch.workers import run_locally
from vfoa_ros.study.inputs.discovery import discover
from vfoa_ros.study.results.summary_file import read_summary


@pytest.fixture
def study(tmp_path):
    write_recording(tmp_path / "study/ana/week1", "r" * 20)
    write_recording(tmp_path / "study/ben/week1", "r" * 10 + "s" * 10)
    write_recording(tmp_path / "study/ben/week2", "s" * 20)
    return tmp_path / "study"


def statuses(out):
    table = pd.read_csv(out / "recordings.csv")
    return dict(zip(table["recording"], table["status"], strict=True))


def robot_seconds(out):
    table = pd.read_csv(out / "measures.csv").query("person == 'child' and target == 'robot'")
    return dict(zip(table["recording"], table["total_s"], strict=True))


def test_a_study_survives_a_bad_recording_and_resumes(vfoa, study):
    out, bad = study / "results", study / "ben/week2/frames.csv"
    good = bad.read_text()
    bad.write_text(good.replace("1.8", "1800"))
    command = ["analyze", study, "--out", out, "--estimator", "cone"]
    run = vfoa(*command, "--jobs", 2)
    assert (run.returncode, "millimetres" in run.stdout, "1 of 3" in run.stderr) == (2, True, True)
    assert robot_seconds(out) == {"ana_week1": 2.0, "ben_week1": 1.0}
    assert vfoa("report", out, "--out", study).returncode == 0
    assert "complete result: ben_week2" in (study / "sessions.html").read_text("utf-8")
    assert vfoa("demo", "--out", out).returncode == 2

    bad.write_text(good)
    (study / "ana/week1/scene.yaml").write_text("targets: {robot: {position: [3, 0, 0]}}")
    before = contents(out / "ben_week1")
    assert vfoa(*command, "--jobs", 1).returncode == 0
    assert statuses(out) == {
        "ana_week1": "analysed",
        "ben_week1": "skipped",
        "ben_week2": "analysed",
    }
    assert robot_seconds(out) == {"ana_week1": 0.0, "ben_week1": 1.0, "ben_week2": 0.0}
    assert contents(out / "ben_week1") == before
    assert "whole study" in vfoa("analyze", study / "ben/week2", "--out", out).stderr
    assert vfoa("report", out, "--out", study / "sessions.html").returncode == 0


def test_a_session_without_readable_data_is_not_passed_over(study):
    (study / "ben/week1/frames.csv").unlink()
    (study / "ben/week2/frames.csv").rename(study / "ben/week2/frames.xlsx")
    (study / "ben/week2/scene.yaml").unlink()
    (study / "notes").mkdir()
    found = list(discover([study]).recordings)
    assert found == [study / "ana/week1", study / "ben/week1", study / "ben/week2"]


def test_a_job_that_kills_its_process_fails_alone():
    assert dict(run_locally(os.system, ["true", "kill -9 $PPID", "exit 0"], 1)) == {
        "true": 0,
        "kill -9 $PPID": None,
        "exit 0": 0,
    }


def test_a_study_runs_on_a_dask_cluster_and_keeps_namesakes_apart(vfoa, study, tmp_path):
    from distributed import LocalCluster

    out = tmp_path / "out"
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=False,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        local_directory=tmp_path / "dask",
    ) as cluster:
        for child in ("ana", "ben"):
            options = ["--out", out, "--estimator", "cone", "--dask", cluster.scheduler_address]
            assert vfoa("analyze", study / child, *options).returncode == 0
    assert robot_seconds(out) == {"ben_week1": 1.0, "ben_week2": 0.0}
    assert pd.read_csv(out / "week1/fixations.csv")["end_s"][0] == 2.0


@pytest.fixture
def analyze(vfoa, study, monkeypatch):
    """Into study/results, in this process."""
    monkeypatch.setattr(batch, "run_locally", lambda work, jobs, _: ((j, work(j)) for j in jobs))

    def run(source=study, *options):
        done = vfoa("analyze", source, "--out", study / "results", *options)
        assert done.returncode == 0, done.stderr
        return statuses(study / "results")

    return run


def test_names_stay_and_a_result_whose_recording_is_gone_is_named(analyze, study, tmp_path):
    (study / "ben").rename(tmp_path / "ben")
    assert analyze(study, "--estimator=cone") == {"week1": "analysed"}
    (tmp_path / "ben").rename(study / "ben")
    (study / "ana").rename(study / "anna")
    assert set(analyze(study, "--estimator=cone")) == {"week1", "ben_week1", "ben_week2"}
    shutil.rmtree(study / "anna")
    assert analyze(study, "--estimator=cone")["week1"] == "gone"
    assert set(robot_seconds(study / "results")) == {"ben_week1", "ben_week2"}


def test_answers_and_sessions_count_as_input_and_an_update_needs_no_recording(vfoa, analyze, study):
    out = study / "results"
    analyze(study, "--estimator=cone")
    (study / "sessions.csv").write_text("session,child,date\nana/week1,ana,2025-03-14")
    assert list(analyze(study, "--estimator=cone").values()) == ["analysed", "skipped", "skipped"]
    answer = "time_s,person,target,end_s\n0,child,robot,{}"
    (study / "ben/week2/answers.csv").write_text(answer.format(2))
    analyze(study, "--estimator=cone")
    assert robot_seconds(out)["ben_week2"] == 2
    assert set(analyze(study, "--estimator=cone").values()) == {"skipped"}

    for child in ("ana", "ben"):
        shutil.rmtree(study / child)
    (out / "ben_week1/answers.csv").write_text(answer.format(2))
    analyze(out)
    assert robot_seconds(out) == {"ana_week1": 2, "ben_week1": 2, "ben_week2": 2}
    first = pd.read_csv(out / "measures.csv").iloc[0]
    assert first[["recording", "child", "date"]].tolist() == ["ana_week1", "ana", "2025-03-14"]
    assert first["share_low"] <= first["share"] <= first["share_high"]

    (out / "ben_week1/answers.csv").unlink()
    vfoa("analyze", out / "ben_week1", "--out", out / "ben_week1")
    assert robot_seconds(out)["ben_week1"] == 1


def test_a_result_that_is_analysed_by_itself_stays_a_part_of_its_study(vfoa, study, tmp_path):
    out, cone = tmp_path / "results", ["--estimator", "cone"]
    (study / "ana/week1/scene.yaml").rename(study / "scene.yaml")
    rows = "session,child,group\nana/week1,c1,excluded\nana/week2,c1,\nben/week1,c2,\n"
    (study / "sessions.csv").write_text(rows)
    assert vfoa("analyze", study, "--out", out, "--jobs", 1, *cone).returncode == 0
    before = pd.read_csv(out / "measures.csv")
    for source in (study / "ana/week1", out / "ana_week1"):
        assert vfoa("analyze", source, "--out", out / "ana_week1", *cone).returncode == 0
        pd.testing.assert_frame_equal(pd.read_csv(out / "measures.csv"), before)

    write_recording(study / "ana/week2")
    assert vfoa("analyze", study / "ana/week2", "--out", out / "new", *cone).returncode == 0
    assert read_summary(out / "new")["session"]["child"] == "c1"
    assert vfoa("analyze", study / "ana/week2", "--out", out / "twice", *cone).returncode == 0
    assert robot_seconds(out).keys() - set(before["recording"]) == {"new"}
    (out / "sessions.csv").write_text("session,child\nben_week2,Benjamin\n")
    assert vfoa("report", out, "--out", out).returncode == 0
    page = (out / "sessions.html").read_text("utf-8")
    assert "Benjamin" in page
    assert "new and twice were made from the same recording" in page
