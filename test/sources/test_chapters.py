import numpy as np
import pytest
from support.videos import write_video

from vfoa_ros.sources.audio.blocks import sound_track
from vfoa_ros.sources.chapters import chapters_of, without_later_chapters
from vfoa_ros.sources.opening import open_source

TIMES_MS = list(range(0, 400, 40))


def names(paths):
    return [path.name for path in paths]


@pytest.mark.parametrize(
    "chapters", [["GH010042.MP4", "GH020042.mp4"], ["GOPR0042.MP4", "GP010042.MP4", "GP020042.MP4"]]
)
def test_a_gopros_chapters_are_one_recording_with_its_sound(tmp_path, chapters):
    for name in [*chapters, "GH010043.MP4", "GH040042.MP4"]:
        write_video(tmp_path / name, TIMES_MS, sound=np.zeros((19200, 1)))
    first = tmp_path / chapters[0]
    assert names(chapters_of(first)) == chapters
    assert len(without_later_chapters(tmp_path.iterdir())) == 3
    stamps = [frame.stamp_ns for frame in open_source(first)]
    assert stamps == [n * 40_000_000 for n in range(10 * len(chapters))]
    assert list(sound_track(first))[-1].stamp_ns == pytest.approx(stamps[-1], abs=5e7)


@pytest.mark.parametrize(("pause_ms", "count"), [(40, 2), (9000, 1)])
def test_numbered_files_are_chapters_only_if_their_clock_runs_on(tmp_path, pause_ms, count):
    times_ms = np.arange(0, 70_001, 500)
    first = write_video(tmp_path / "00009.ts", times_ms.tolist())
    write_video(tmp_path / "00010.ts", (times_ms + 70_000 + pause_ms).tolist())
    assert len(chapters_of(first)) == count


def test_a_last_chapter_without_its_index_costs_only_itself(tmp_path):
    first = write_video(tmp_path / "GX010001.MP4", TIMES_MS)
    (tmp_path / "GX020001.MP4").write_bytes(first.read_bytes()[:500])
    source = open_source(first)
    assert len(list(source)) == 10
    assert "only up to GX020001.MP4" in source.warnings[0]
