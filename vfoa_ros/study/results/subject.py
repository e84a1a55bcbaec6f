"""Whom a report is about."""

from vfoa_ros.study.results.summary_file import Summary

_ADULT_ROLES = {"therapist", "parent", "mother", "father", "teacher", "experimenter", "interviewer"}


def subject_of(summary: Summary) -> str | None:
    """Whom the scene names, or else the likeliest child, or else the first person."""
    scene, people = summary["settings"]["scene"], summary["main_people"]
    by_spelling = {name.casefold(): name for name in people}
    for stated in (scene.get("about"), scene.get("session", {}).get("child"), "child"):
        if stated and stated.casefold() in by_spelling:
            return str(by_spelling[stated.casefold()])

    def signs_of_a_child(name: str) -> tuple[bool, bool, bool, bool]:
        entry = summary["people"][name]
        return (
            scene.get("people", {}).get(name, {}).get("stature") == "shortest",
            entry["prompts"] > 0,
            name.casefold() not in _ADULT_ROLES,
            entry["observed_s"] > 0,
        )

    subject: str | None = max(people, key=signs_of_a_child, default=None)
    return subject
