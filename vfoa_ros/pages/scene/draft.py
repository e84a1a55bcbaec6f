"""The people and targets as the page holds them, and how they change a scene."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene, checked_name
from vfoa_ros.core.scene_file import parse_scene

_PLACE_KEYS = {"people": "near", "targets": "position"}


class Message(BaseModel):
    """Something that the page sends."""

    model_config = ConfigDict(allow_inf_nan=False)


class Entry(Message):
    name: str
    position: tuple[float, float, float] | None = None
    size: tuple[float, float] | None = None
    saved_as: str | None = None
    """Its name in the file, if it came from there."""


class Draft(Message):
    people: list[Entry]
    targets: list[Entry]
    removed: list[str] = []
    """Names in the file whose entries were taken off the page."""


def draft_of(scene: Scene) -> Draft:
    return Draft(
        people=[Entry(name=n, position=spec.near, saved_as=n) for n, spec in scene.people.items()],
        targets=[
            Entry(name=name, position=spec.position, size=spec.size, saved_as=name)
            for name, spec in scene.targets.items()
        ],
    )


def edited(scene: Scene, draft: Draft) -> Scene:
    """The scene with the draft's names and places. All that the page does not show is kept."""
    entries = [*draft.people, *draft.targets]
    names = _checked_names(entries)
    new_names = {e.saved_as: name for e, name in zip(entries, names, strict=True) if e.saved_as}
    gone = set(draft.removed) - set(names)
    data = scene.model_dump(mode="json", exclude_unset=True)

    for section, place_key in _PLACE_KEYS.items():
        old, new = data.get(section, {}), {}
        for entry in getattr(draft, section):
            spec = old.get(entry.saved_as, {}) | {place_key: entry.position}
            if section == "targets":
                spec["size"] = entry.size
                if not (entry.position or spec.get("frame") or spec.get("topic")):
                    raise InputError(f"'{entry.name}' has no place yet. Give it one, or remove it.")
            new[checked_name(entry.name)] = spec
        # What is left was written into the file by hand while the page was open.
        shown = {*new_names, *draft.removed, *names}
        data[section] = new | {name: spec for name, spec in old.items() if name not in shown}

    _rename_mentions(data, new_names, gone)
    return parse_scene({key: value for key, value in data.items() if value}, "The scene")


def _checked_names(entries: list[Entry]) -> list[str]:
    names: list[str] = []
    for entry in entries:
        if not entry.name.strip():
            raise InputError("Give every person and target a name.")
        try:
            name = checked_name(entry.name)
        except ValueError as error:
            raise InputError(f"{error}.") from None
        if name.casefold() in map(str.casefold, names):
            raise InputError(f"'{name}' names two people or targets. Rename one.")
        names.append(name)
    return names


def _rename_mentions(data: dict[str, Any], new_names: dict[str, str], gone: set[str]) -> None:
    data["voices"] = {
        new_names.get(name, name): voice
        for name, voice in data.get("voices", {}).items()
        if name not in gone
    }
    for phase in data.get("phases", {}).values():
        if "on_task" in phase:
            phase["on_task"] = [new_names.get(n, n) for n in phase["on_task"] if n not in gone]
    data["corrections"] = [
        correction | {"swap": [new_names.get(name, name) for name in correction["swap"]]}
        for correction in data.get("corrections", ())
        if not gone.intersection(correction["swap"])
    ]
