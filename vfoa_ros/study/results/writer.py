"""Writing the result folder of one analysis."""

from dataclasses import fields, replace
from pathlib import Path

from vfoa_ros.attention.measures import Tables
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene, save_scene
from vfoa_ros.study.analysis import Analysis
from vfoa_ros.study.inputs.companions import read_corrections
from vfoa_ros.study.inputs.feature_log import feature_logs
from vfoa_ros.study.inputs.folder_files import (
    COPIED_ANSWERS,
    OVERLAY,
    SCHEMATIC,
    file_in,
    files_in,
)
from vfoa_ros.study.inputs.loaded import Origin, Progress
from vfoa_ros.study.inputs.locating import absolute, is_result_of, overruling_note
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.report.session_page import session_page
from vfoa_ros.study.results.folder import check_writable, install, is_users, staging
from vfoa_ros.study.results.summary import summarize
from vfoa_ros.study.results.summary_file import (
    SUMMARY,
    Summary,
    find_summary,
    read_summary,
    sha256,
)
from vfoa_ros.study.tables.answers import answers_table
from vfoa_ros.study.tables.csv_writer import write_table
from vfoa_ros.study.tables.frames_writer import write_frames
from vfoa_ros.study.tables.marks import marks_table

REPORT = "report.html"


def check_destination(
    folder: Path, options: AnalysisOptions, origin: Origin, force: bool = False
) -> Summary | None:
    """Refuses a folder that the result cannot go to. Returns this recording's earlier summary."""
    # Reading it refuses the folder of a whole study.
    earlier = read_summary(folder) if find_summary(folder / SUMMARY) else None
    if earlier and not is_result_of(earlier, origin, folder):
        other = earlier["input"] or earlier["recording"]["name"]
        if not force:
            raise InputError(
                f"{folder} holds the result of another recording, {other}. "
                "Choose another folder with --out, or replace that result with --force."
            )
        for path in (*files_in(folder, "answers"), *files_in(folder, "corrections")):
            raise InputError(f"{path} is a coder's work on {other}. Move it out of the folder.")
        earlier = None
    if not force and feature_logs(folder) != feature_logs(folder, origin.content):
        raise InputError(
            f"{folder} holds the unfinished analysis of another recording. "
            "Choose another folder with --out, or discard that work with --force."
        )
    tables = [f"{field.name}.csv" for field in fields(Tables)]
    check_writable(folder, ["frames.csv", *tables, REPORT, SUMMARY, *_videos_asked(options)])
    return earlier


def write_results(
    analysis: Analysis,
    out_dir: Path,
    progress: Progress | None = None,
    fingerprint: str = "",
    force: bool = False,
) -> Summary:
    """Replace the result in a folder as a whole, leave its other files alone, return the summary.

    `progress` follows the videos. `fingerprint` lets a study see that the work is done.
    """
    options = analysis.options
    earlier = check_destination(out_dir, options, analysis.origin, force)
    extra: Summary = {"fingerprint": fingerprint}
    if options.fitted:
        extra["fitted_path"] = str(absolute(options.fitted))
    with staging(out_dir) as stage:
        write_frames(analysis, stage / "frames.csv")
        for name, table in analysis.tables.by_name().items():
            write_table(table, stage / f"{name}.csv")
        # With these, the result is a recording folder that gives the same result again.
        notes = _keep_scene(analysis.scene, stage, extra)
        _keep_marks_and_answers(analysis, stage)
        notes += _keep_videos(analysis, stage, earlier, extra, progress)
        analysis = replace(analysis, notes=tuple(dict.fromkeys([*analysis.notes, *notes])))
        summary = summarize(analysis) | extra
        (stage / REPORT).write_text(session_page(analysis, summary), encoding="utf-8")
        install(stage, summary, keep=summary["videos"])
    for log in feature_logs(out_dir):
        log.unlink()
    return summary


def _keep_scene(scene: Scene, stage: Path, extra: Summary) -> tuple[str, ...]:
    folder = stage.parent
    # The folder's corrections.yaml is read again each time, so that a swap can be taken back.
    added = tuple(
        each for path in files_in(folder, "corrections") for each in read_corrections(path)
    )
    if added and scene.corrections[-len(added) :] == added:
        scene = scene.model_copy(update={"corrections": scene.corrections[: -len(added)]})
    own = _own_file(folder, "scene")
    if own is None:
        if scene != Scene():
            save_scene(scene, stage / "scene.yaml", folder)
        return ()
    try:
        notes = overruling_note(own, scene)
    except InputError:  # It was not used, so what is wrong with it does not matter yet.
        return ()
    if notes or load_scene(own).session != scene.session:
        used = scene.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        extra["overruled_scene"] = {"sha256": sha256(own), "by": used}
    return notes


def _keep_marks_and_answers(analysis: Analysis, stage: Path) -> None:
    in_folder = {str(absolute(path)) for path in files_in(stage.parent, "answers")}
    if analysis.marks and not _own_file(stage.parent, "marks"):
        write_table(marks_table(analysis.marks, analysis.timeline.start_ns), stage / "marks.csv")
        in_folder.add("")  # Live answers, which have no source, are among the marks.
    if copied := [answer for answer in analysis.answers if answer.source not in in_folder]:
        write_table(answers_table(copied), stage / COPIED_ANSWERS)


def _keep_videos(
    analysis: Analysis,
    stage: Path,
    earlier: Summary | None,
    extra: Summary,
    progress: Progress | None,
) -> tuple[str, ...]:
    """Draws those that are asked for. Earlier ones stay, and the notes say if they are outdated."""
    videos, notes = {}, []
    shown = sha256(stage / "fixations.csv")
    for name in (OVERLAY, SCHEMATIC):
        if name in _videos_asked(analysis.options):
            # Tables need no video codec.
            from vfoa_ros.study.results.overlay_video import write_overlay, write_schematic

            write = write_overlay if name == OVERLAY else write_schematic
            write(analysis, stage / name, progress)
            videos[name] = shown
        elif earlier and name in earlier["files"] and (stage.parent / name).is_file():
            videos[name] = earlier.get("videos", {}).get(
                name, earlier["files"].get("fixations.csv")
            )
            if videos[name] != shown:
                notes.append(
                    f"{name} shows an earlier analysis. Add --{Path(name).stem} to draw it again."
                )
    extra["videos"] = videos
    return tuple(notes)


def _videos_asked(options: AnalysisOptions) -> list[str]:
    return [OVERLAY] * options.overlay + [SCHEMATIC] * options.schematic


def _own_file(folder: Path, kind: str) -> Path | None:
    """A copy of ours would hide the user's file, and with it their later changes."""
    path = file_in(folder, kind)
    return path if path is not None and is_users(path) else None
