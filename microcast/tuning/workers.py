"""Where trials run: on local processes or on a Dask cluster."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from microcast.core.errors import MicrocastError
from microcast.tuning.problem import Figures, Problem, TrialPeriod, TrialValues, run_trial

_CONNECTION_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    submit: Callable[[TrialValues, TrialPeriod], "Future[Figures]"]
    count: int


@contextmanager
def local_workers(problem: Problem, count: int) -> Iterator[Workers]:
    # Workers are spawned, since forking a process that has threads may hang. Only the parent acts on Ctrl-C.
    context, ignore_interrupts = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_IGN)
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(count, context, signal.signal, ignore_interrupts) as pool:
        try:
            yield Workers(lambda values, period: pool.submit(run_trial, problem, values, period), count)
        except BrokenExecutor as error:
            raise MicrocastError(
                "A trial's process was killed, most likely for lack of memory.", "Go on with --workers=1."
            ) from error
        finally:
            for process in set(multiprocessing.active_children()) - others:
                process.terminate()


@contextmanager
def dask_workers(problem: Problem, address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise MicrocastError("Dask is not installed.", 'Install microcast again with ".[dask]" for the dot.') from None
    try:
        client = Client(address, timeout=_CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MicrocastError(
            f"No Dask scheduler answers at {address}.",
            "Give the address that `dask scheduler` prints, as tcp://HOST:PORT.",
        ) from error
    with client, client.get_executor(pure=False) as pool:
        remedy = "Start `dask worker` with this version of microcast installed, and with 1 GB of memory."
        if not (count := len(client.nthreads())):
            raise MicrocastError(f"The Dask cluster at {address} has no workers.", remedy)
        try:
            yield Workers(partial(pool.submit, run_trial, client.scatter(problem, broadcast=True, hash=False)), count)
        except (KilledWorker, ImportError) as error:
            raise MicrocastError(f"A Dask worker could not run a trial: {error}.", remedy) from error
        except BaseException:
            pool.shutdown(wait=False)
            raise
