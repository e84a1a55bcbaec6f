"""What the operator must be told, in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vfoa_ros.pages.console.watch import ALERT_S, NodeReport, Watch

_DISCOVERY_S = 4.0
"""A new subscription may take this long to hear anything."""
_UNSEEN_S = 5.0
"""Children turn away all the time, and an alarm that is always on is ignored."""
_REPORT_LASTS_S = 3.0


@dataclass(frozen=True)
class Alarm:
    title: str
    advice: str = ""
    is_urgent: bool = True


def alarms_of(
    watch: Watch, now_s: float, roles: Sequence[str], subject: str | None, records: bool
) -> list[Alarm]:
    """The urgent ones first."""
    alarms: list[Alarm] = []
    is_settled = now_s - watch.opened_s > _DISCOVERY_S
    if watch.is_flowing(now_s):
        alarms += _of_people(watch, now_s, roles, subject)
    elif watch.frames_s or is_settled:
        advice = "Nothing is being measured. Check the camera's cable and its driver."
        alarms.append(Alarm("No frames are arriving from the camera", advice))
    if records and is_settled and fresh_report(watch, "recorder", now_s) is None:
        alarms.append(Alarm("The session is not being recorded", "The recorder does not answer."))
    alarms += (_headed(text, now_s - run.start_s < ALERT_S) for text, run in watch.alerts.items())
    for report in filter(None, (fresh_report(watch, node, now_s) for node in watch.nodes)):
        for kind, text in report.problems.items():
            if kind == "disk":
                title = "The disk is full" if report.is_error else "The disk is nearly full"
                alarms.append(Alarm(title, text))
            elif kind == "lost":
                alarms.append(_headed(text))
            elif kind != "stalled" and not kind.startswith("alert/"):
                alarms.append(Alarm("", text, is_urgent=False))
    return sorted(dict.fromkeys(alarms), key=lambda alarm: not alarm.is_urgent)


def fresh_report(watch: Watch, node: str, now_s: float) -> NodeReport | None:
    report = watch.nodes.get(node)
    return report if report and now_s - report.heard_s < _REPORT_LASTS_S else None


def _headed(text: str, is_urgent: bool = True) -> Alarm:
    title, _, advice = text.partition(". ")
    return Alarm(title.rstrip("."), advice, is_urgent)


def _of_people(
    watch: Watch, now_s: float, roles: Sequence[str], subject: str | None
) -> Iterator[Alarm]:
    def seconds_since(last_s: float | None) -> float:
        return now_s - (last_s or watch.first_frame_s or now_s)

    in_view = [name for name, own in watch.people.items() if own.located_s == watch.frames_s[-1]]
    unnamed = " or ".join(name for name in in_view if name not in roles)
    for name in dict.fromkeys([*roles, *filter(None, [subject])]):
        own = watch.people.get(name)
        located_s, measured_s = (own.located_s, own.measured_s) if own else (None, None)
        is_absent = seconds_since(located_s) > _UNSEEN_S
        if is_absent and (unnamed or located_s is None):
            advice = (
                f"If {unnamed} is {name}, swap them." if unnamed else "Check the camera's view."
            )
            # A parent who stays away today is no cause for an alarm that lasts all session.
            is_urgent = bool(unnamed) or name == subject or seconds_since(None) < ALERT_S
            yield Alarm(f"Nobody has the role of {name}", advice, is_urgent)
        elif name == subject and seconds_since(measured_s) > _UNSEEN_S:
            advice = (
                "Out of the camera's view." if is_absent else "In view, but turned away or hidden."
            )
            yield Alarm(f"{name} cannot be measured", advice)
