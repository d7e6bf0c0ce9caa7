"""`microcast tune`."""

import json
import os
from typing import Annotated, Literal, get_args

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from microcast.cli.common import JsonOption, command_app
from microcast.config import load_settings
from microcast.core.home import Home
from microcast.core.times import utc_now

app = command_app()

OutlookMethod = Literal[
    "day-mlp", "day-lstm", "day-cnn", "weeks-ann", "weeks-rnn", "weeks-lstm", "year-arima", "year-cnn-lstm"
]
Preset = Literal["generations", "configurations", "optimisers"]
Target = Literal["forecast", "maximus", OutlookMethod, Preset]

_GENETIC = "The genetic algorithm"
_TARGET_HELP = (
    "The hourly forecast, Maximus, one of the outlooks' methods, or one of the last three, which are presets."
)


@app.command(epilog="Example: microcast tune weeks-lstm --minutes=20")
def tune(
    target: Annotated[Target, typer.Argument(help=_TARGET_HELP)] = "forecast",
    method: Annotated[
        Literal["genetic", "tpe", "grid"] | None,
        typer.Option("--search", help="How trials are chosen.", show_default="genetic; grid for a preset"),
    ] = None,
    minutes: Annotated[float, typer.Option(min=0, help="Start no trial after this long. Run it again to go on.")] = 10,
    trials: Annotated[
        int | None, typer.Option(min=1, max=2000, help="How many.", show_default="ten generations; all of a grid")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=64, help="Local processes.", show_default="one for each core, up to 4")
    ] = None,
    dask: Annotated[str, typer.Option(metavar="ADDRESS", help="Run trials on this Dask cluster instead.")] = "",
    restart: Annotated[bool, typer.Option("--restart", help="Forget an unfinished search.")] = False,
    adopt: Annotated[bool, typer.Option(help="Write a winner to the config.")] = True,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Another seed tries other settings.")] = 0,
    population: Annotated[int, typer.Option(min=2, max=200, help="In a generation.", rich_help_panel=_GENETIC)] = 10,
    crossover: Annotated[float, typer.Option(min=0, max=1, help="Its chance.", rich_help_panel=_GENETIC)] = 0.4,
    mutation: Annotated[float, typer.Option(min=0, max=1, help="Its chance.", rich_help_panel=_GENETIC)] = 0.1,
    as_json: JsonOption = False,
) -> None:
    """Search for better settings. A winner is adopted only if it also wins on a later period, unseen in the search."""
    from microcast.presentation.search_text import render_tuned, tuned_json
    from microcast.tuning import tune as tuning
    from microcast.tuning.search import Strategy

    home, errors = Home.locate(), Console(stderr=True)
    settings = load_settings(home)
    method = method or ("grid" if target in get_args(Preset) else "genetic")
    strategy = Strategy(method, trials, population, crossover, mutation, seed)
    options = tuning.SearchOptions(strategy, minutes, workers or min(os.cpu_count() or 1, 4), dask, restart, adopt)
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=errors, transient=True) as progress:
        task = progress.add_task(f"Tuning {target}", total=None)

        def show(done: int, total: int) -> None:
            if not errors.is_terminal and done > progress.tasks[0].completed:
                errors.print(f"{done} of {total} trials done")
            progress.update(task, completed=done, total=total)

        tuned = tuning.tune(home, settings, target, options, utc_now(), show)
    if as_json:
        print(json.dumps(tuned_json(tuned, settings), indent=2))
    else:
        Console().print(render_tuned(tuned, settings))
