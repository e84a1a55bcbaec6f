"""`vfoa scene`: make a scene file by clicking on a picture."""

import threading
import webbrowser
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vfoa_ros.cli import options
from vfoa_ros.core.settings import PerceptionSettings

if TYPE_CHECKING:
    from vfoa_ros.core.scene import Scene
    from vfoa_ros.pages.scene.stills import PhotoStills, SourceStills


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
    browser: Annotated[bool, typer.Option(help="Open the page, or only print its link.")] = True,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="For an SSH tunnel. 0 takes any free port.")
    ] = 0,
    model_set: options.ModelSet = "default",
) -> None:
    """Place targets and name people on a page in your browser."""
    from vfoa_ros.pages.scene.editor import Editor, scene_at
    from vfoa_ros.pages.server import EditorServer
    from vfoa_ros.study.inputs.folder_files import file_in
    from vfoa_ros.study.inputs.loading import images_in

    images = images_in(Path(source))
    folder = images.parent if images else Path()
    path = (out or file_in(folder, "scene") or folder / "scene.yaml").resolve()
    with closing(_open_stills(str(images or source), scene_at(path, hfov))) as stills:
        editor = Editor(stills, path, hfov, PerceptionSettings(model_set=model_set))
        with EditorServer(editor, port) as server, suppress(KeyboardInterrupt):
            print(f"This link works for the first browser that opens it:\n{server.link}")
            print("Close on the page, or Ctrl-C, ends this command.", flush=True)
            if browser:
                # Some browsers return only when they are closed.
                threading.Thread(target=webbrowser.open, args=[server.link], daemon=True).start()
            server.serve_forever()
    print(f"Saved {path}" if editor.saved else "Nothing was saved.")


def _open_stills(source: str, known: "Scene") -> "PhotoStills | SourceStills":
    from vfoa_ros.pages.scene.stills import PhotoStills, SourceStills
    from vfoa_ros.sources.opening import open_source
    from vfoa_ros.sources.photo import PHOTO_SUFFIXES, read_photo
    from vfoa_ros.sources.presets import PRESETS

    if source in PRESETS:
        from vfoa_ros.graph.options import GraphOptions
        from vfoa_ros.nodes.camera.topic_source import open_topics

        driver = GraphOptions(source=source, hfov_deg=known.camera.hfov_deg or 0.0)
        return SourceStills(lambda: open_topics(driver))
    if Path(source).suffix.lower() in PHOTO_SUFFIXES:
        return PhotoStills(read_photo(Path(source), known.camera.hfov_deg))
    return SourceStills(lambda: open_source(source, known))
