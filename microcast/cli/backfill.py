"""`microcast backfill`."""

import sys
from time import sleep

from rich.console import Console
from rich.progress import Progress as ProgressBar

from microcast.cli.common import command_app
from microcast.config import Settings, load_settings
from microcast.core.errors import MicrocastError, NotEnoughDataError, ServiceError, ThrottledError
from microcast.core.home import Home
from microcast.core.job_health import Progress
from microcast.core.text import count
from microcast.core.times import utc_now
from microcast.ingest.backfill.models import COMPANION_DAYS, COMPANION_RUNS, RUNS, STITCHED
from microcast.ingest.backfill.readings import READINGS
from microcast.ingest.backfill.stage import Stage, work_through
from microcast.ingest.companions import pick_companions
from microcast.ingest.model_polls import move_to_covering_model
from microcast.ingest.openmeteo.client import NotCoveredError
from microcast.store import gaps
from microcast.store.database import reading, writing
from microcast.store.readings import readings_span

LONGEST_WAIT_SECONDS = 120

app = command_app()


@app.command(epilog="Example: microcast backfill")
def backfill() -> None:
    """Fetch the station's history, then the weather models' for the same span, newest first.

    It can be broken off at any time, and goes on from there. The daemon does the same by itself.
    """
    home = Home.locate()
    settings = load_settings(home)
    with writing(home) as db:
        gaps.ask_again(db)
    failures = [_attempt(READINGS, home, settings)]
    with reading(home) as db:
        if readings_span(db) is None:
            raise failures[0] or NotEnoughDataError(
                "There are no readings, so there is no span to fetch the weather model for.",
                "Run `microcast import FILE`, or set up a station with `microcast init`.",
            )
    for stage in (RUNS, STITCHED):
        failure = _attempt(stage, home, settings)
        if isinstance(failure, NotCoveredError):
            settings = move_to_covering_model(home, settings, failure, utc_now())
            _note(f"{failure.cause} Using {settings.model_label} instead.")
            failure = _attempt(stage, home, settings)
        failures.append(failure)
    companions: list[str] = []
    # With the reference unfinished, the service is down or the allowance is spent.
    if not any(failures[1:]):
        companions, unknown = pick_companions(home, settings, utc_now())
        for model, error in unknown.items():
            _note(f"{settings.label_of(model)} is left for later. {error.cause}")
        if companions:
            failures += [_attempt(stage, home, settings) for stage in (COMPANION_RUNS, COMPANION_DAYS)]
    if messages := dict.fromkeys(str(failure) for failure in failures if failure):
        raise MicrocastError("\n".join(messages))
    print(settings.credit_for([settings.forecast.model, *companions]))
    print("Run `microcast backtest` to see what microcast would have gained.")


def _note(text: str) -> None:
    print(text, file=sys.stderr)


def _attempt(stage: Stage, home: Home, settings: Settings) -> ServiceError | None:
    """Return a service's failure instead of raising it, so that the other services can still be asked."""
    failure: ServiceError | None = None
    stored, progress, waited_at = 0, Progress(0, 0), None
    console = Console(stderr=True)
    with ProgressBar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(stage.name, total=None)
        while True:
            try:
                for advance in work_through(stage, home, settings, utc_now):
                    stored, progress = stored + advance.stored, progress.leaving(advance.steps_left)
                    bar.update(task, description=stage.name, completed=progress.done, total=progress.total)
                    if advance.skipped:
                        _note(advance.skipped)
            except ThrottledError as error:
                if progress != waited_at and error.retry_after and error.retry_after <= LONGEST_WAIT_SECONDS:
                    bar.update(task, description=f"{stage.name} (waiting for the rate limit)")
                    sleep(error.retry_after)
                    waited_at = progress
                    continue
                failure = error
            except ServiceError as error:
                failure = error
            break
    print(f"{stage.name}: {count(stored, f'new {stage.noun}')}{', unfinished' if failure else ''}.", flush=True)
    return failure
