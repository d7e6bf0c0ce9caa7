"""Starting at boot: a systemd unit, or a launchd job on macOS."""

import os
import plistlib
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from microcast.core.errors import MicrocastError
from microcast.core.files import write_atomically
from microcast.core.home import Home

SYSTEM_UNITS = Path("/etc/systemd/system")
LAUNCH_DAEMONS = Path("/Library/LaunchDaemons")

Command = Sequence[str]


@dataclass(frozen=True)
class BootService:
    path: Path
    text: str
    start: Sequence[Command]
    stop: Command
    forget: Sequence[Command] = ()
    """These commands run after the file has been removed."""
    linger: Command = ()
    """Lets a user's service run while that user is logged out."""

    def install(self) -> None:
        if self.path.exists():
            succeeds(self.stop)
        write_atomically(self.path, self.text.encode())
        self.path.chmod(0o644)
        try:
            for command in self.start:
                _run(command)
        except MicrocastError:
            succeeds(self.stop)
            self.path.unlink()
            raise

    def uninstall(self) -> None:
        # Stopping fails for a service that never loaded, whose file must go all the same.
        succeeds(self.stop)
        self.path.unlink()
        for command in self.forget:
            _run(command)


def describe(home: Home, name: str) -> BootService:
    """The service for this system and user."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise MicrocastError(f"{name!r} cannot be a service's name.", "Use letters, digits, - and _.")
    command = [sys.executable, "-m", "microcast", "daemon", "start", "--foreground"]
    # Only what finds the home is passed on: anyone can read a service file, and other variables may hold keys.
    if os.environ.get("MICROCAST_HOME"):
        environment = {"MICROCAST_HOME": str(home.data)}
    else:
        names = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
        environment = {name: os.environ[name] for name in names if name in os.environ}
    # A home that root sets up for a user must not fill with root's files.
    owner = home.config.owner() if os.geteuid() == 0 and home.config.exists() else None
    return (_launchd if sys.platform == "darwin" else _systemd)(name, command, environment, owner)


def _systemd(name: str, command: Command, environment: Mapping[str, str], owner: str | None) -> BootService:
    system = os.geteuid() == 0
    if re.search(r"""['"\\\x00-\x1f]""", command[0]):  # systemd takes these in an argument, but not in the program.
        command = ["/bin/sh", "-c", 'exec "$0" "$@"', *command]
    lines = [
        "[Unit]",
        "Description=microcast, a temperature forecast for your own garden",
        *(["Wants=network-online.target", "After=network-online.target time-sync.target"] if system else []),
        "StartLimitIntervalSec=0",
        "",
        "[Service]",
        "Type=exec",
        "# The colon keeps a $ in a path from being read as a variable.",
        f"ExecStart=:{' '.join(map(_quote, command))}",
        *(f"Environment={_quote(f'{key}={value}')}" for key, value in environment.items()),
        *([f"User={owner}"] if owner else []),
        "WorkingDirectory=/",
        "Restart=on-failure",
        "RestartSec=30",
        "# A training that runs out of memory must not take the daemon with it.",
        "OOMPolicy=continue",
        "KillMode=mixed",
        "TimeoutStopSec=15",
        "NoNewPrivileges=yes",
        "",
        "[Install]",
        f"WantedBy={'multi-user' if system else 'default'}.target",
    ]
    unit = f"{name}.service"
    systemctl = ["systemctl"] if system else ["systemctl", "--user"]
    user_units = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")
    return BootService(
        (SYSTEM_UNITS if system else user_units) / unit,
        "\n".join(lines) + "\n",
        start=[[*systemctl, "daemon-reload"], [*systemctl, "enable", "--now", unit]],
        stop=[*systemctl, "disable", "--now", unit],
        forget=[[*systemctl, "daemon-reload"]],
        linger=[] if system else ["loginctl", "enable-linger"],
    )


def _quote(word: str) -> str:
    """As systemd.syntax(7) reads a word. A % would start a specifier."""
    if re.fullmatch(r"[\w/.=-]+", word, re.ASCII):
        return word
    escaped = re.sub(r'["\\\x00-\x1f]', lambda found: f"\\x{ord(found[0]):02x}", word)
    return f'"{escaped.replace("%", "%%")}"'


def _launchd(name: str, command: Command, environment: Mapping[str, str], owner: str | None) -> BootService:
    system = os.geteuid() == 0
    label = f"local.{name}"
    job = {
        "Label": label,
        "ProgramArguments": list(command),
        "EnvironmentVariables": dict(environment),
        "WorkingDirectory": "/",
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": 30,
        **({"UserName": owner} if owner else {}),
    }
    path = (LAUNCH_DAEMONS if system else Path.home() / "Library" / "LaunchAgents") / f"{label}.plist"
    domain = "system" if system else f"gui/{os.geteuid()}"
    return BootService(
        path,
        plistlib.dumps(job).decode(),
        start=[["launchctl", "bootstrap", domain, str(path)]],
        stop=["launchctl", "bootout", f"{domain}/{label}"],
    )


def succeeds(command: Command) -> bool:
    try:
        _run(command)
    except MicrocastError:
        return False
    return True


def _run(command: Command) -> None:
    remedy = "Without a service manager, start `microcast daemon start` at boot some other way, or use Docker."
    try:
        subprocess.run(command, capture_output=True, text=True, check=True)
    except FileNotFoundError:
        raise MicrocastError(f"This system has no {command[0]}.", remedy) from None
    except subprocess.CalledProcessError as error:
        raise MicrocastError(f"`{' '.join(command)}` failed: {' '.join(error.stderr.split())}", remedy) from None
