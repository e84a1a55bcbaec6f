"""Writing the result folder of one analysis."""

from dataclasses import fields
from pathlib import Path

from vfoa_ros.attention.measures import Tables
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import save_scene
from vfoa_ros.study.analysis import Analysis
from vfoa_ros.study.inputs.folder_files import file_in
from vfoa_ros.study.inputs.loaded import Progress
from vfoa_ros.study.inputs.locating import OVERLAY
from vfoa_ros.study.report.session_page import session_page
from vfoa_ros.study.results.folder import check_writable, install, is_users, staging
from vfoa_ros.study.results.summary import summarize
from vfoa_ros.study.results.summary_file import SUMMARY, Summary, find_summary, read_summary
from vfoa_ros.study.tables.csv_writer import write_table
from vfoa_ros.study.tables.frames_writer import write_frames
from vfoa_ros.study.tables.marks import marks_table

REPORT = "report.html"


def check_destination(folder: Path, overlay: bool) -> None:
    """Refuse, before any long work, a folder that the result cannot go to."""
    if find_summary(folder / SUMMARY):
        read_summary(folder)  # Refuses the folder of a whole study.
    tables = [f"{field.name}.csv" for field in fields(Tables)]
    check_writable(folder, ["frames.csv", *tables, REPORT, SUMMARY, *[OVERLAY] * overlay])


def write_results(
    analysis: Analysis, out_dir: Path, progress: Progress | None = None, fingerprint: str = ""
) -> Summary:
    """Replace the result in a folder as a whole, leave its other files alone, return the summary.

    `progress` follows the overlay video. `fingerprint` lets a study see that the work is done.
    """
    check_destination(out_dir, analysis.options.overlay)
    summary = summarize(analysis) | {"fingerprint": fingerprint}
    with staging(out_dir) as stage:
        write_frames(analysis, stage / "frames.csv")
        for name, table in analysis.tables.by_name().items():
            write_table(table, stage / f"{name}.csv")
        (stage / REPORT).write_text(session_page(analysis, summary), encoding="utf-8")
        # With these two, the result is a recording folder that can be analysed again.
        if analysis.scene != Scene() and not _has_own(out_dir, "scene"):
            save_scene(analysis.scene, stage / "scene.yaml")
        if analysis.marks and not _has_own(out_dir, "marks"):
            write_table(
                marks_table(analysis.marks, analysis.timeline.start_ns), stage / "marks.csv"
            )
        if analysis.options.overlay:
            from vfoa_ros.study.results.overlay_video import (
                write_overlay,  # Tables need no video codec.
            )

            write_overlay(analysis, stage / OVERLAY, progress)
        install(stage, summary)
    return summary


def _has_own(folder: Path, kind: str) -> bool:
    """A copy of ours would hide the user's file, and with it their later changes."""
    path = file_in(folder, kind)
    return path is not None and is_users(path)
