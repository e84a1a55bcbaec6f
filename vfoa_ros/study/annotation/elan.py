"""Reading labels from an ELAN file: one tier for each person, whose annotations name targets."""

from collections import Counter
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import require_file
from vfoa_ros.core.limits import MAX_DURATION_S
from vfoa_ros.study.annotation.rows import LabelRow, in_one_spelling
from vfoa_ros.study.annotation.tiers import CHECKED_TIER, Tier, gaze_tiers
from vfoa_ros.study.tables.cells import parse_name

MAX_EAF_BYTES = 50_000_000
_MAX_TIER_DEPTH = 20


class _WithoutDoctype(ElementTree.TreeBuilder):
    """ELAN writes none, and the entities that one declares can grow without bound."""

    def doctype(self, name: str, pubid: str, system: str) -> None:
        raise ElementTree.ParseError("it has a DOCTYPE")


class ElanFile:
    """Times are seconds of the linked video.

    pympi's reader is not used: it refuses valid files, and never ends on circular references.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._root = path, _parse(path)
        self._times, self._origin_s = _TimeSlots(path, self._root), _origin_s(path, self._root)
        self.author = self._root.get("AUTHOR", "")
        tiers = {tier: _described(tier, self._times) for tier in self._root.iterfind("TIER")}
        element_of = {id(described): tier for tier, described in tiers.items()}
        rows = in_one_spelling(
            LabelRow(person, *self._span_s(annotation, tier.name), _value(annotation))
            for person, tier in gaze_tiers(path, tiers.values()).items()
            for annotation in _filled(element_of[id(tier)])
        )
        self.rows = [row for row in rows if row.end_s > row.start_s]
        self.checked_spans_s = [
            self._span_s(annotation, CHECKED_TIER)
            for tier, described in tiers.items()
            if described.name.casefold() == CHECKED_TIER
            for annotation in tier.iterfind("ANNOTATION/*")
        ]

    def property(self, name: str) -> str | None:
        found = (p for p in self._root.iterfind("HEADER/PROPERTY") if p.get("NAME") == name)
        return next((each.text or "" for each in found), None)

    def as_written(self, row: LabelRow) -> LabelRow:
        """Without the video's offset."""
        return row._replace(start_s=row.start_s - self._origin_s, end_s=row.end_s - self._origin_s)

    def _span_s(self, annotation: Element, tier: str) -> tuple[float, float]:
        span = self._times.span_s(annotation)
        if span is None:
            raise InputError(
                f"{self._path}: '{_value(annotation)}' on tier '{tier}' has no start "
                "and end of its own. Align it with the video in ELAN."
            )
        return self._origin_s + span[0], self._origin_s + span[1]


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


class _TimeSlots:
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


def _described(tier: Element, times: _TimeSlots) -> Tier:
    annotations = _filled(tier)
    # A transcript's words and glosses, which have no times, are nobody's labels.
    words = "PARENT_REF" in tier.attrib and not all(map(times.span_s, annotations))
    return Tier(
        parse_name(tier.get("TIER_ID", "")),
        parse_name(tier.get("PARTICIPANT", "")),
        tier.get("LINGUISTIC_TYPE_REF", ""),
        is_filled=bool(annotations),
        is_timed=not words,
    )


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
