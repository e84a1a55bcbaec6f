"""The people and targets as the page holds them, and how they change a scene.

Saving is a three-way merge: only what was changed on the page is written over the file as it is
now, so that changes made by hand or in another tab stay.
"""

from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import PersonSpec, Scene, TargetSpec, checked_name
from vfoa_ros.core.scene_file import parse_scene

Spec = dict[str, Any]

_SPECS: dict[str, type[PersonSpec | TargetSpec]] = {"people": PersonSpec, "targets": TargetSpec}
_FIELD_WORDS = {"near": "Position", "at_s": "Time", "later": "Box", "hands_of": "Whose hands"}
_PLACING_KEYS = ("position", "box", "hands_of", "frame", "topic")


class FileEntry(BaseModel):
    section: Literal["people", "targets"]
    name: str
    spec: Spec = {}

    @property
    def kind(self) -> str:
        return "hands" if self.spec.get("hands_of") else self.section


class DraftEntry(FileEntry):
    saved: FileEntry | None = None
    """As it was when the page last read the file."""
    removed: bool = False

    @property
    def drops_settings(self) -> bool:
        return self.saved is not None and (self.removed or self.kind != self.saved.kind)


class Draft(BaseModel):
    entries: list[DraftEntry]
    about: str | None = None
    """None leaves the file's choice, and an empty name takes it away."""


def entries_of(scene: Scene) -> list[FileEntry]:
    data = _plain(scene)
    return [
        FileEntry.model_validate({"section": section, "name": name, "spec": spec})
        for section in _SPECS
        for name, spec in data[section].items()
    ]


def mentions_of(name: str, scene: Scene) -> list[str]:
    """What else in the file goes when this name is removed."""
    return [
        *["its voice"] * (name in scene.voices),
        *(f"on task in {key}" for key, phase in scene.phases.items() if name in phase.on_task),
        *["name corrections"] * any(name in correction.swap for correction in scene.corrections),
    ]


def problems_of(draft: Draft) -> list[str | None]:
    """For each entry, what keeps it from being saved."""
    taken: set[str] = set()
    return [None if entry.removed else _problem_of(entry, taken) for entry in draft.entries]


def edited(scene: Scene, draft: Draft) -> Scene:
    for entry, problem in zip(draft.entries, problems_of(draft), strict=True):
        if problem:
            raise InputError(f"{entry.name.strip() or 'The row without a name'}: {problem}")
    kept = [entry for entry in draft.entries if not entry.removed]
    new_names = {entry.saved.name: checked_name(entry.name) for entry in kept if entry.saved}
    gone = {entry.saved.name for entry in draft.entries if entry.saved and entry.removed}
    data = _plain(scene)
    _rename_mentions(data, new_names, gone - {checked_name(entry.name) for entry in kept})

    unclaimed = {(key, name): spec for key in _SPECS for name, spec in data[key].items()}
    in_file = [
        unclaimed.pop((entry.saved.section, entry.saved.name), None) if entry.saved else None
        for entry in draft.entries
    ]
    data |= {section: {} for section in _SPECS}
    for entry, spec in zip(draft.entries, in_file, strict=True):
        if entry.removed:
            continue
        name = checked_name(entry.name)
        if spec is None:
            spec = unclaimed.pop((entry.section, name), None)
        elif (entry.section, name) in unclaimed:
            raise InputError(f"{name}: the file has gained that name meanwhile. Choose another.")
        if (merged := _merged(entry, spec)) is not None:
            data[entry.section][name] = merged
    for (section, name), spec in unclaimed.items():
        data[section][name] = spec
    if draft.about is not None:
        data["about"] = draft.about
    return parse_scene({key: value for key, value in data.items() if value}, "The scene")


def _plain(scene: Scene) -> dict[str, Any]:
    data = scene.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    return {section: {} for section in _SPECS} | data


def _merged(entry: DraftEntry, in_file: Spec | None) -> Spec | None:
    """None for an entry that was removed from the file, and not touched on the page."""
    saved = entry.saved or FileEntry(section=entry.section, name="")
    if saved.section != entry.section:
        return entry.spec
    changed = {
        key: entry.spec.get(key)
        for key in {**entry.spec, **saved.spec}
        if entry.spec.get(key) != saved.spec.get(key)
    }
    if in_file is None:
        return entry.spec if changed or entry.name != saved.name else None
    return in_file | changed


def _problem_of(entry: DraftEntry, taken: set[str]) -> str | None:
    if not entry.name.strip():
        return "Give it a name."
    try:
        name = checked_name(entry.name).casefold()
    except ValueError as error:
        return f"{error}."
    if name in taken:
        return "Another row has this name. Rename one."
    taken.add(name)
    if entry.section == "targets" and not any(map(entry.spec.get, _PLACING_KEYS)):
        return "Draw a box around it, or give its position."
    try:
        spec = _SPECS[entry.section].model_validate(entry.spec)
    except ValidationError as error:
        problem = error.errors()[0]
        field = "".join(_FIELD_WORDS.get(str(key), str(key)) + ": " for key in problem["loc"][:1])
        return f"{field.capitalize()}{problem['msg'].removeprefix('Value error, ')}."
    if isinstance(spec, PersonSpec) and spec.near is not None and spec.near[2] <= 0:
        return "That is behind the camera, where nobody can be seen. Make z greater than 0."
    return None


def _rename_mentions(data: dict[str, Any], new_names: dict[str, str], gone: set[str]) -> None:
    def renamed(names: list[str]) -> list[str]:
        return [new_names.get(name, name) for name in names if name not in gone]

    data["voices"] = {
        new_names.get(name, name): voice
        for name, voice in data.get("voices", {}).items()
        if name not in gone
    }
    for phase in data.get("phases", {}).values():
        if "on_task" in phase:
            phase["on_task"] = renamed(phase["on_task"])
    for target in data["targets"].values():
        if owner := target.get("hands_of"):
            target["hands_of"] = new_names.get(owner, owner)
    data["corrections"] = [
        correction | {"swap": renamed(correction["swap"])}
        for correction in data.get("corrections", ())
        if not gone.intersection(correction["swap"])
    ]
    data["about"] = next(iter(renamed([data.get("about", "")])), None)
