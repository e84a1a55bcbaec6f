"""Reading labels from an ELAN file: one tier for each person, whose annotations name targets."""

from collections import Counter
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import require_file
from vfoa_ros.core.limits import MAX_DURATION_S
from vfoa_ros.core.records import RESERVED_NAMES
from vfoa_ros.study.annotation.gaze_words import is_about_gaze, without_gaze_words
from vfoa_ros.study.tables.cells import parse_name, spellings

MAX_EAF_BYTES = 50_000_000
_MAX_TIER_DEPTH = 20

Row = tuple[str, float, float, str]


class _WithoutDoctype(ElementTree.TreeBuilder):
    """ELAN writes none, and the entities that one declares can grow without bound."""

    def doctype(self, name: str, pubid: str, system: str) -> None:
        raise ElementTree.ParseError("it has a DOCTYPE")


def read_elan(path: Path) -> list[Row]:
    """Rows of person, start, end and target, in seconds of the linked video.

    pympi's reader is not used: it refuses valid files, and never ends on circular references.
    """
    root = _parse(path)
    times, origin_s = _Times(path, root), _origin_s(path, root)
    rows = []
    for person, tier in _tiers_by_person(path, root, times).items():
        for annotation in _filled(tier):
            span = times.span_s(annotation)
            if span is None:
                raise InputError(
                    f"{path}: '{_value(annotation)}' on tier '{tier.get('TIER_ID')}' has no start "
                    "and end of its own. Align it with the video in ELAN."
                )
            rows.append((person, origin_s + span[0], origin_s + span[1], _value(annotation)))
    spelling = spellings((row[3] for row in rows), [*RESERVED_NAMES, *(row[0] for row in rows)])
    return [(who, start, end, spelling[what]) for who, start, end, what in rows if end > start]


def _parse(path: Path) -> Element:
    require_file(path, MAX_EAF_BYTES)
    try:
        root = ElementTree.parse(path, ElementTree.XMLParser(target=_WithoutDoctype())).getroot()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(
            f"{path} is not an ELAN file that can be read ({error}). Save it again in ELAN."
        ) from None
    if root.tag != "ANNOTATION_DOCUMENT":
        raise InputError(f"{path} is XML, but not an ELAN file. Give the .eaf that ELAN saves.")
    return root


class _Times:
    def __init__(self, path: Path, root: Element) -> None:
        self._slots_s = {
            slot.get("TIME_SLOT_ID"): _seconds(path, slot.attrib["TIME_VALUE"])
            for slot in root.iterfind("TIME_ORDER/TIME_SLOT[@TIME_VALUE]")
        }
        self._annotations = {a.get("ANNOTATION_ID"): a for a in root.iterfind("TIER/ANNOTATION/*")}
        self._parts = Counter(
            annotation.get("ANNOTATION_ID")
            for tier in root.iterfind("TIER")
            for annotation in _subdivisions(tier)
        )

    def span_s(self, annotation: Element) -> tuple[float, float] | None:
        """Its own times, or those of the annotation that it stands for one to one."""
        for _ in range(_MAX_TIER_DEPTH):
            if annotation.tag == "ALIGNABLE_ANNOTATION":
                start, end = (
                    self._slots_s.get(annotation.get(f"TIME_SLOT_REF{n}")) for n in (1, 2)
                )
                return None if start is None or end is None or end < start else (start, end)
            parent = self._annotations.get(annotation.get("ANNOTATION_REF"))
            if parent is None or annotation.get("ANNOTATION_ID") in self._parts:
                break
            annotation = parent
        return None


def _subdivisions(tier: Element) -> list[Element]:
    """The annotations that share their parent, and so its time, with another."""
    references = tier.findall("ANNOTATION/REF_ANNOTATION")
    children = Counter(reference.get("ANNOTATION_REF") for reference in references)
    return [r for r in references if children[r.get("ANNOTATION_REF")] > 1]


def _tiers_by_person(path: Path, root: Element, times: _Times) -> dict[str, Element]:
    """Of a person's tiers, the one whose name or type says gaze, else the one named after them."""
    ranked: dict[str, list[tuple[int, str, Element]]] = {}
    for tier in root.iterfind("TIER"):
        name, annotations = parse_name(tier.get("TIER_ID", "")), _filled(tier)
        person = parse_name(tier.get("PARTICIPANT", "")) or without_gaze_words(name) or name
        about_gaze = is_about_gaze(f"{name} {tier.get('LINGUISTIC_TYPE_REF', '')}")
        # A transcript's words and glosses, which have no times, are nobody's labels.
        words = "PARENT_REF" in tier.attrib and not all(map(times.span_s, annotations))
        if person and (about_gaze or (annotations and not words)):
            rank = 2 * about_gaze + (not about_gaze and name.casefold() == person.casefold())
            ranked.setdefault(person, []).append((2 * rank + bool(annotations), name, tier))
    chosen = {}
    for person, tiers in ranked.items():
        top = max(rank for rank, _, _ in tiers)
        best = [(name, tier) for rank, name, tier in tiers if rank == top]
        if len(best) > 1 and _filled(best[0][1]):
            raise InputError(
                f"{path}: the tiers {', '.join(name for name, _ in best)} could each say what "
                f"'{person}' looks at. Have 'gaze' in the name or type of only one of them, and "
                "save each coder's work in a file of its own."
            )
        chosen[person] = best[0][1]
    return chosen


def _origin_s(path: Path, root: Element) -> float:
    """ELAN's times count from a video's offset, if it was given one to synchronise media."""
    origins = {
        _seconds(path, media.get("TIME_ORIGIN") or "0")
        for media in root.iterfind("HEADER/MEDIA_DESCRIPTOR")
        if not media.get("MIME_TYPE", "").startswith("audio")
    }
    if len(origins) > 1:
        raise InputError(
            f"{path} links videos with different offsets, so its times could count from any of "
            "them. Under Edit > Linked Files, keep only the video that was analysed."
        )
    return origins.pop() if origins else 0.0


def _seconds(path: Path, milliseconds: str) -> float:
    digits = milliseconds.strip()
    if not (digits.isdecimal() and float(digits) <= 1000 * MAX_DURATION_S):
        raise InputError(
            f"{path} has the time '{milliseconds[:40]}', which is not whole milliseconds within "
            f"{MAX_DURATION_S // 3600} hours. Save it again in ELAN."
        )
    return float(digits) / 1000


def _filled(tier: Element) -> list[Element]:
    return [annotation for annotation in tier.iterfind("ANNOTATION/*") if _value(annotation)]


def _value(annotation: Element) -> str:
    return parse_name(annotation.findtext("ANNOTATION_VALUE") or "")
