"""`vfoa scene`: make a scene file by drawing on a picture."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vfoa_ros.cli import options
from vfoa_ros.cli.serving import Browser, Port, serve
from vfoa_ros.core.settings import PerceptionSettings

if TYPE_CHECKING:
    from vfoa_ros.core.scene import Scene
    from vfoa_ros.pages.scene.stills import Stills


def register(app: typer.Typer) -> None:
    app.command()(scene)


def scene(
    source: Annotated[
        str,
        typer.Argument(
            help="A photo, video, Kinect .mkv, bag or recording folder; "
            "or kinect, a webcam or a driver preset."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "--scene",
            help="The scene file to make or change. By default scene.yaml, "
            "in the recording folder if SOURCE is one.",
        ),
    ] = None,
    hfov: options.Hfov = None,
    browser: Browser = True,
    port: Port = 0,
    model_set: options.ModelSet = "default",
) -> None:
    """Place targets and name people on a page in your browser."""
    from vfoa_ros.pages.scene.editor import Editor, scene_at
    from vfoa_ros.study.inputs.folder_files import file_in, images_in

    images = images_in(Path(source))
    folder = images.parent if images else Path()
    path = (out or file_in(folder, "scene") or folder / "scene.yaml").resolve()
    settings = PerceptionSettings(model_set=model_set)
    with closing(_open_stills(str(images or source), scene_at(path, hfov), settings)) as stills:
        editor = Editor(stills, path, hfov, settings)
        serve(editor, editor.closed, port, browser, "Close")
    print(f"Saved {path}" if editor.saved else "Nothing was saved.")


def _open_stills(source: str, known: "Scene", settings: PerceptionSettings) -> "Stills":
    from vfoa_ros.core.mounting import Mounting
    from vfoa_ros.pages.playing import open_playback
    from vfoa_ros.pages.scene.stills import LiveStills, PhotoStills, RecordingStills
    from vfoa_ros.sources.opening import open_source
    from vfoa_ros.sources.photo import PHOTO_SUFFIXES, read_photo
    from vfoa_ros.sources.presets import PRESETS

    mounting, path = Mounting(known.camera), Path(source)
    if source in PRESETS:
        from vfoa_ros.graph.options import GraphOptions
        from vfoa_ros.nodes.camera.topic_source import open_topics

        driver = GraphOptions(source=source, hfov_deg=known.camera.hfov_deg or 0.0)
        return LiveStills(lambda: open_topics(driver), mounting)
    if path.suffix.lower() in PHOTO_SUFFIXES:
        return PhotoStills(read_photo(path, known.camera.hfov_deg), mounting)
    if source != "kinect" and (path.is_file() or path.is_dir()):
        return RecordingStills(open_playback(path, known, settings))
    return LiveStills(lambda: open_source(source, known), mounting)
