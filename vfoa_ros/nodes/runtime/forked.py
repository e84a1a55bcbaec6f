"""One process of the graph, forked from the supervisor so that they share the libraries' memory."""

import multiprocessing
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

import psutil
from setproctitle import setproctitle

from vfoa_ros.graph.shared_memory import remove_state_folder
from vfoa_ros.graph.state import StateFolder
from vfoa_ros.nodes.runtime.process import run_nodes

FORK = multiprocessing.get_context("fork")

# How long a process may run no callback. A slow computer or disk must not pass for a frozen node.
_STOPPED_S, _HUNG_S, _LOADING_S = 1.0, 8.0, 120.0


class ForkedNodes:
    def __init__(
        self, name: str, nodes: Sequence[str], state: StateFolder, signals: list[int]
    ) -> None:
        self.name = name
        self.has_run = False
        """Whether it ever got as far as spinning."""
        self.failures = 0
        """Deaths in quick succession."""
        self.age_s = self.silent_s = 0.0
        self._nodes, self._state, self._signals = nodes, state, signals
        self._spins = FORK.RawValue("Q")
        self.start()

    def start(self) -> None:
        self.is_waiting = False
        """Set from its death until this."""
        self._spins.value = self._seen_spins = 0
        self.age_s = self.silent_s = 0.0
        self.process = FORK.Process(target=self._run, args=(os.getpid(),))
        self.process.start()

    def watch(self, passed_s: float) -> None:
        spins = self._spins.value
        self.age_s += passed_s
        self.silent_s = self.silent_s + passed_s if spins == self._seen_spins else 0.0
        self._seen_spins = spins
        self.has_run |= spins > 0

    def is_frozen(self) -> bool:
        if self.silent_s < _STOPPED_S or not self.process.is_alive():
            return False
        process, states = psutil.Process(self.process.pid), set()
        with suppress(psutil.Error):  # A thread may end meanwhile.
            states = {psutil.Process(thread.id).status() for thread in process.threads()}
        is_loading = not self._seen_spins or psutil.STATUS_DISK_SLEEP in states
        limit_s = _LOADING_S if is_loading else _HUNG_S
        return psutil.STATUS_STOPPED in states or self.silent_s > limit_s

    def _run(self, supervisor: int) -> None:
        def goes_on() -> bool:
            self._spins.value += 1
            return not self._signals and os.getppid() == supervisor

        # In a session of its own, Ctrl-C reaches only the supervisor, which stops nodes in order.
        os.setsid()
        setproctitle(f"vfoa_{self.name}")
        status = run_nodes(self._nodes, self._state, goes_on)
        if os.getppid() != supervisor:  # It was killed, and nobody else would clean up.
            remove_state_folder(self._state)
        sys.exit(status)
