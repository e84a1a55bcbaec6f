"""One node's entry on /diagnostics."""

import time
from collections import Counter
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

# A problem stays on /diagnostics for this long after it last occurred.
_PROBLEM_S = 2.0


class _Problem(NamedTuple):
    seen_s: float
    level: bytes
    text: str


class Health:
    def __init__(self, name: str) -> None:
        self.counts: Counter[str] = Counter()
        """Totals since the start."""
        self.values: dict[str, str] = {}
        self._name = name
        self._since_s = time.monotonic()
        self._delays_ms: list[float] = []
        self._problems: dict[str, _Problem] = {}

    def frame_done(self, delay_ms: float) -> None:
        self._delays_ms.append(delay_ms)

    def problem(self, kind: str, text: str, is_error: bool) -> None:
        level = DiagnosticStatus.ERROR if is_error else DiagnosticStatus.WARN
        self._problems[kind] = _Problem(time.monotonic(), level, text)

    def report(self) -> Any:
        """The status of the time since the last report."""
        now_s = time.monotonic()
        delays, self._delays_ms = sorted(self._delays_ms), []
        values = {"rate_hz": f"{len(delays) / (now_s - self._since_s):.1f}"}
        self._since_s = now_s
        if delays:
            values["delay_median_ms"] = f"{delays[len(delays) // 2]:.1f}"
            values["delay_max_ms"] = f"{delays[-1]:.1f}"
        values |= {key: str(count) for key, count in self.counts.copy().items()} | self.values
        recent = {k: p for k, p in self._problems.copy().items() if now_s - p.seen_s < _PROBLEM_S}
        values |= {f"problem/{kind}": problem.text for kind, problem in recent.items()}
        return DiagnosticStatus(
            name=self._name,
            hardware_id="vfoa",
            level=max((problem.level for problem in recent.values()), default=DiagnosticStatus.OK),
            message=" ".join(problem.text for problem in recent.values()) or "OK",
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
