"""All checks, in order."""

from collections.abc import Iterator
from itertools import islice

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.doctor.finding import Finding
from vfoa_ros.doctor.room import check_camera, check_faces, check_layout
from vfoa_ros.doctor.sample import Sample, take_sample
from vfoa_ros.doctor.software import check_install, check_weights
from vfoa_ros.graph.installation import require_ros
from vfoa_ros.graph.options import GraphOptions
from vfoa_ros.graph.topics import chosen_topics, reads_a_driver
from vfoa_ros.simulation.live import LiveSimulation
from vfoa_ros.sources.opening import open_source
from vfoa_ros.sources.source import Source


def examine(options: GraphOptions, scene: Scene, seconds: float) -> Iterator[Finding]:
    yield from check_install()
    if options.source == "sim":
        yield Finding("Source", "ok", "The simulator needs no camera and no weights.")
        sample = Sample(snapshots=list(islice(LiveSimulation(scene, 0), 30)))
        yield from check_layout(sample, scene)
        return
    weights = check_weights(options.perception)
    yield weights
    settings = options.perception if weights.verdict != "problem" else None
    try:
        with _open(options, scene) as source:
            sample = take_sample(source, seconds, scene, settings)
    except InputError as error:
        yield Finding("Source", "problem", str(error))
        sample = Sample()
    else:
        yield Finding("Source", "ok", f"{source.name} delivers images.")
        yield from (Finding("Source", "warning", warning) for warning in source.warnings)
        yield from check_camera(sample)
        if settings is not None:
            yield from check_faces(sample, scene)
    yield from check_layout(sample, scene)


def _open(options: GraphOptions, scene: Scene) -> Source:
    if not reads_a_driver(options):
        return open_source(options.source, scene, options.hfov_deg or None, chosen_topics(options))
    require_ros()
    from vfoa_ros.nodes.camera.topic_source import open_topics

    return open_topics(options)
