"""Reconciles the targets that are stored with the features and those of today's scene."""

from dataclasses import replace
from typing import Any

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene, TargetSpec
from vfoa_ros.core.timeline import TargetSeries, Timeline, spread_out
from vfoa_ros.study.inputs.loaded import Loaded, perceived_part
from vfoa_ros.study.tables.frames_reader import same_place


def with_hands(timeline: Timeline, scene: Scene) -> tuple[Timeline, list[str]]:
    """Places the targets that are someone's hands. The notes name those that never show."""
    count, targets, notes = len(timeline.time_s), dict(timeline.targets), []
    for name, (owner, size) in scene.hand_targets().items():
        person = timeline.people.get(owner)
        if person is not None and not np.isnan(person.hands).all():
            targets[name] = TargetSeries(
                spread_out(person.hands, person.frames, count),
                np.broadcast_to(size, (count, 2)),
                distance_spread=spread_out(person.distance_spread, person.frames, count),
            )
        elif name not in targets:
            notes.append(f"The hands of {owner} were never found, so nobody looks at {name}.")
    # One order, wherever the targets came from, keeps the tables the same from run to run.
    targets = {name: targets[name] for name in scene.targets if name in targets} | targets
    return replace(timeline, targets=targets), notes


def with_edited_targets(loaded: Loaded, scene_is_given: bool) -> Loaded:
    """Stored targets stay, since a controller or perception placed them, unless they were edited.

    A scene file that the user gave in so many words also moves the unedited ones that never moved.
    """
    timeline, scene, count = loaded.timeline, loaded.scene, len(loaded.timeline.time_s)
    before, now = _specs(loaded.origin.scene), _specs(perceived_part(scene))
    _check_boxes(loaded, before, now)
    if loaded.origin.scene is None or not count:
        return loaded
    removed = {name for name, spec in before.items() if spec.box and name not in now}
    targets = {name: series for name, series in timeline.targets.items() if name not in removed}
    notes = []
    for target in scene.placed_targets():
        name, placed = target.name, TargetSeries.still(target, count)
        stored, spec = targets.get(name), now[name]
        if stored is not None and not (name in before and before[name].box):
            never_moved = same_place(stored, TargetSeries.still(stored.at(0, name), count))
            if not never_moved or same_place(stored, placed):
                continue
        if spec == before.get(name):
            if stored is None or spec.frame or spec.topic or spec.box:
                continue
            if not scene_is_given:
                notes.append(
                    f"{name} is taken where it was recorded, which is not where the scene has it. "
                    "To move it there, give the scene file with --scene."
                )
                continue
            # From now on it counts as edited, so that later analyses keep it moved.
            before[name] = TargetSpec(position=stored.position[0].tolist())
        targets[name] = replace(placed, speaking=(stored or placed).speaking)
    made_with = loaded.origin.scene | perceived_part(Scene.model_construct(targets=before))
    origin = replace(loaded.origin, scene=made_with)
    return replace(loaded, timeline=replace(timeline, targets=targets), origin=origin).noting(notes)


def _specs(perceived: dict[str, Any] | None) -> dict[str, TargetSpec]:
    stored = (perceived or {}).get("targets", {})
    return {name: TargetSpec.model_validate(spec) for name, spec in stored.items()}


def _check_boxes(loaded: Loaded, before: dict[str, TargetSpec], now: dict[str, TargetSpec]) -> None:
    """Left unplaced, a target would lose all its looks to the others."""
    for name, spec in now.items():
        needs_pictures = spec.box is not None and (spec.position is None or spec.moves)
        is_stored = spec == before[name] if name in before else name in loaded.timeline.targets
        if needs_pictures and not is_stored:
            raise InputError(
                f"The box of '{name}' is new or changed, and only the pictures can place it. "
                "Analyse the video with this scene (for a live recording with images, add "
                "--color-topic), or give the target a 'position'."
            )
