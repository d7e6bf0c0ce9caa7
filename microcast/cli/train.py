"""`microcast train`."""

from rich.console import Console

from microcast.cli.common import command_app
from microcast.config import load_settings
from microcast.core.forecast import MEMBER_LABELS
from microcast.core.home import Home
from microcast.core.times import utc_now
from microcast.presentation.formatting import Units

app = command_app()


@app.command(epilog="Example: microcast train")
def train() -> None:
    """Fit the forecaster now. The daemon does this by itself as data grows.

    A new network serves only if it is no worse than the old one over the last week, which neither has seen.
    """
    home = Home.locate()
    settings = load_settings(home)
    with Console(stderr=True).status("Training"):
        from microcast.forecasting import serving

        result = serving.train(home, settings, utc_now())
    units = Units(settings.display.units)
    print(f"Learned from {result.hours // 24} days{' of simulated data' * settings.site.simulated}.")
    for trial in result.trials:
        new, old = (units.difference(error, digits=2) for error in (trial.candidate_error, trial.serving_error))
        verdict = "It now serves." if trial.adopted else "It was not adopted."
        print(
            f"New {MEMBER_LABELS[trial.member]}: mean error {new} over the last week, against {old} before. {verdict}"
        )
