"""Runs jobs in other processes or on a Dask cluster. A job that kills its process fails alone."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

from vfoa_ros.core.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")

_CONNECT_TIMEOUT_S = 10


def run_locally(
    work: Callable[[Job], Result], jobs: Sequence[Job], processes: int
) -> Iterator[tuple[Job, Result | None]]:
    """Each job as it ends, with its result; None if its process died."""
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    own = threading.local()

    # A pool breaks as a whole when one process dies, so each process is a pool of its own.
    def run(job: Job) -> Result | None:
        if getattr(own, "pool", None) is None:
            own.pool = ProcessPoolExecutor(1, context, _end_with_parent, (lifeline,))
            pools.enter_context(own.pool)
        try:
            result: Result = own.pool.submit(work, job).result()
        except BrokenProcessPool:
            own.pool = None
            return None
        return result

    with lifeline, held, ExitStack() as pools, ThreadPoolExecutor(processes) as threads:
        futures = {threads.submit(run, job): job for job in jobs}
        try:
            for future in as_completed(futures):
                yield futures[future], future.result()
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            held.close()
            raise


def run_on_dask(
    work: Callable[[Job], Result], jobs: Sequence[Job], address: str
) -> Iterator[tuple[Job, Result | None]]:
    """`run_locally`, on the cluster whose scheduler has this address."""
    try:
        import distributed
    except ImportError:
        raise InputError("--dask needs Dask. Install it: pip install distributed") from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Check the address."
        ) from None
    with client:
        futures = {client.submit(work, job, pure=False): job for job in jobs}
        for future in dask.as_completed(futures, loop=client.loop):
            try:
                yield futures[future], future.result()
            except dask.KilledWorker:
                yield futures[future], None


def _end_with_parent(lifeline: Any) -> None:
    """The parent alone handles Ctrl-C. However it ends, the pipe closes and this process goes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
