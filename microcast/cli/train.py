"""`microcast train`."""

from rich.console import Console

from microcast.cli.common import command_app
from microcast.config import load_settings
from microcast.core.forecast import MEMBER_LABELS
from microcast.core.home import Home
from microcast.core.text import percent
from microcast.core.times import utc_now
from microcast.core.variables import TEMPERATURE
from microcast.presentation.formatting import Units
from microcast.store.places import follow_site

app = command_app()


@app.command(epilog="Example: microcast train")
def train() -> None:
    """Fit the forecaster now. The daemon does this by itself as data grows.

    A new network serves unless it is clearly worse than the old one over the last week, which neither has seen.
    """
    home = Home.locate()
    settings = load_settings(home)
    follow_site(home, settings.site)
    with Console(stderr=True).status("Training"):
        from microcast.forecasting import retraining

        result = retraining.train(home, settings, utc_now())
    units = Units.of(settings)
    print(f"Learned from {result.hours // 24} days{' of simulated data' * settings.site.simulated}.")
    for trial in result.trials:
        verdict = "It now serves." if trial.adopted else "It was not adopted."
        if trial.variable == TEMPERATURE:
            new, old = (units.difference(error, digits=2) for error in (trial.candidate_error, trial.serving_error))
            errors = f"typical miss {new} over the last week, against {old} before"
        else:
            change = trial.candidate_error / trial.serving_error - 1
            errors = f"{percent(abs(change))} {'larger' if change > 0 else 'smaller'} misses over the last week"
        print(f"New {MEMBER_LABELS[trial.member]} for {trial.variable.name.replace('_', ' ')}: {errors}. {verdict}")
