"""Social signals at one instant, from each person's current fixation."""

from collections.abc import Mapping

from vfoa_ros.core.records import RESERVED_NAMES


def mutual_gaze(fixations: Mapping[str, str]) -> list[tuple[str, str]]:
    """The pairs of people who fixate each other, in alphabetical order."""
    return sorted(
        (person, target)
        for person, target in fixations.items()
        if person < target and fixations.get(target) == person
    )


def joint_attention(fixations: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """The targets that two or more people fixate, and those people in alphabetical order."""
    watchers: dict[str, list[str]] = {}
    for person, target in sorted(fixations.items()):
        if target not in RESERVED_NAMES:
            watchers.setdefault(target, []).append(person)
    return {target: tuple(people) for target, people in watchers.items() if len(people) > 1}
