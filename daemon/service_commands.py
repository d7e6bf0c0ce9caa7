"""`daemon install`, `uninstall` and `test-alert`. `--help` imports this module, so its own imports wait."""

import os
from typing import Annotated

import typer

NameOption = Annotated[str, typer.Option(help="The service's name. Give each installation its own.")]


def register(app: typer.Typer) -> None:
    app.command(epilog="Example: microcast daemon install --print")(install)
    app.command(epilog="Example: microcast daemon uninstall")(uninstall)
    app.command("test-alert", epilog="Example: microcast daemon test-alert")(test_alert)


def install(
    only_print: Annotated[bool, typer.Option("--print", help="Show the service file and change nothing.")] = False,
    name: NameOption = "microcast",
) -> None:
    """Start the daemon now and at every boot, through systemd or launchd."""
    from getpass import getuser

    from microcast.config import load_settings
    from microcast.core.errors import MicrocastError
    from microcast.core.home import Home
    from microcast.core.job_health import is_running

    from .service import describe, succeeds

    home = Home.locate()
    service = describe(home, name)
    if only_print:
        print(service.text, end="")
        return
    load_settings(home)
    overrides = sorted(key for key in os.environ if key.startswith("MICROCAST_") and "__" in key)
    if overrides:
        raise MicrocastError(
            f"The service would not see {', '.join(overrides)}.", f"Move each into {home.config}, and unset it."
        )
    if not service.path.exists() and is_running(home):
        raise MicrocastError("A daemon is running already.", "Run `microcast daemon stop`, then install again.")
    service.install()
    print(f"Installed {service.path}, and started it. `microcast status` shows how it is doing.")
    if service.linger and not succeeds(service.linger):
        raise MicrocastError(
            "It will run only while you are logged in.",
            f"To start it at boot, run `sudo {' '.join(service.linger)} {getuser()}`.",
        )


def uninstall(name: NameOption = "microcast") -> None:
    """Stop the service and remove it. The config and the data stay."""
    from microcast.core.home import Home

    from .service import describe

    service = describe(Home.locate(), name)
    if service.path.exists():
        service.uninstall()
        print(f"Removed {service.path}. The config and the data were kept.")
    else:
        print(f"There is no service at {service.path}.")


def test_alert() -> None:
    """Send a test message to each alert URL in the config."""
    from microcast.config import load_settings
    from microcast.core.errors import ConfigError
    from microcast.core.home import Home

    from .notify.delivery import Message, deliver, raise_failures

    home = Home.locate()
    settings = load_settings(home)
    if not settings.alerts.urls:
        raise ConfigError("There is nowhere to send alerts.", f"Set [alerts] urls in {home.config}.")
    message = Message(f"Test from microcast at {settings.site.name}", "Alerts will arrive here.")
    receipts = deliver(message, dict(enumerate(settings.alerts.urls, 1)))
    for receipt in receipts:
        if not receipt.failure:
            print(f"Sent to {receipt.target}.")
    raise_failures(receipts)
