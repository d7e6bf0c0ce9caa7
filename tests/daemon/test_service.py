import os
import plistlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from microcast.core.home import Home
from microcast.core.job_health import daemon_lock
from microcast.daemon import command, service

AWKWARD = ["plain", "my garden 100% %h $HOME ${X} ; č", """it's "mine" \\n""", "two\nlines"]


@pytest.fixture(autouse=True)
def calls(tmp_path, monkeypatch):
    """Stand-ins for the service managers, alone on the PATH, and folders of the test's own. Gives their calls."""
    tools, record = tmp_path / "tools", tmp_path / "calls"
    tools.mkdir()
    record.touch()
    for name in ("systemctl", "loginctl", "launchctl"):
        script = f'echo {name} "$@" >> {record}\ncase "$*" in *${{FAILING:-nothing}}*) echo Refused >&2; exit 1;; esac'
        (tools / name).write_text(f"#!/bin/sh\n{script}\n")
        (tools / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tools))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setattr(service, "SYSTEM_UNITS", tmp_path / "system")
    monkeypatch.setattr(service, "LAUNCH_DAEMONS", tmp_path / "LaunchDaemons")
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    return lambda: record.read_text().splitlines()


def run(*words):
    return CliRunner().invoke(command.app, words)


def test_a_user_gets_a_lingering_unit_and_can_remove_it(home, settings, calls, tmp_path):
    unit = tmp_path / ".config/systemd/user/microcast.service"
    printed = run("install", "--print").stdout
    assert (calls(), unit.exists()) == ([], False)
    assert run("install").exit_code == 0
    assert unit.read_text() == printed
    assert "WantedBy=default.target" in printed
    assert calls() == [
        "systemctl --user daemon-reload",
        "systemctl --user enable --now microcast.service",
        "loginctl enable-linger",
    ]
    assert run("uninstall").exit_code == 0
    assert calls()[3:] == ["systemctl --user disable --now microcast.service", "systemctl --user daemon-reload"]
    assert (unit.exists(), home.config.exists()) == (False, True)
    assert "no service" in run("uninstall").stdout


def test_root_gets_a_system_unit_that_runs_as_the_homes_owner(home, settings, calls, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert run("install", "--name", "orchard").exit_code == 0
    lines = (tmp_path / "system/orchard.service").read_text().splitlines()
    assert {"WantedBy=multi-user.target", f"User={home.config.owner()}"} <= set(lines)
    assert calls() == ["systemctl daemon-reload", "systemctl enable --now orchard.service"]


@pytest.mark.parametrize("folder", AWKWARD)
@pytest.mark.parametrize("user", [0, 1000])
def test_systemd_accepts_the_unit_and_reads_paths_as_they_are(tmp_path, monkeypatch, folder, user):
    if not (analyze := shutil.which("systemd-analyze", path=os.defpath)):
        pytest.skip("systemd-analyze is not installed")
    python = tmp_path / folder / "python"
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setenv("MICROCAST_HOME", str(python.parent))
    unit = tmp_path / "microcast.service"
    unit.write_text(service.describe(Home.locate(), "microcast").text)

    def verify(**environment):
        command = [analyze, "verify", "--man=no", "--generators=no", unit]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)

    assert "microcast.service" not in verify().stderr
    # At this level it prints the unit as it understood it, the command quoted as for a shell.
    understood = verify(SYSTEMD_LOG_LEVEL="debug").stdout
    assert f"Environment: MICROCAST_HOME={python.parent}\n" in understood
    command = re.search(r"Command Line: (.*)", understood)[1]
    assert str(python) in re.sub(r"\\(.)", lambda escape: escape[1].replace("n", "\n"), command)


def test_launchd_gets_paths_as_they_are(home, settings, calls, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/Users/a & b/<python>")
    monkeypatch.setattr(sys, "platform", "darwin")
    assert run("install").exit_code == 0
    path = tmp_path / "Library/LaunchAgents/local.microcast.plist"
    job = plistlib.loads(path.read_bytes())
    assert job["ProgramArguments"] == ["/Users/a & b/<python>", "-m", "microcast", "daemon", "start", "--foreground"]
    assert job["EnvironmentVariables"] == {"MICROCAST_HOME": str(home.data)}
    run("uninstall")
    assert calls() == [f"launchctl bootstrap gui/1000 {path}", "launchctl bootout gui/1000/local.microcast"]


def test_refusals_name_the_remedy_and_leave_no_unit(home, configure, tmp_path, monkeypatch):
    assert "microcast init" in str(run("install").exception)
    configure()
    assert "letters, digits" in str(run("install", "--name", "../x").exception)
    with daemon_lock(home):
        assert "microcast daemon stop" in str(run("install").exception)
    with monkeypatch.context() as patch:
        patch.setenv("MICROCAST_STATION__API_KEY", "hunter2")
        assert "would not see MICROCAST_STATION__API_KEY." in str(run("install").exception)
        assert "hunter2" not in run("install", "--print").stdout
    monkeypatch.setenv("FAILING", "enable")
    assert "failed: Refused" in str(run("install").exception)
    Path(tmp_path, "tools/systemctl").unlink()
    assert "has no systemctl" in str(run("install").exception)
    assert not list(tmp_path.rglob("*.service"))


def test_the_owner_is_told_if_it_will_not_start_at_boot(settings, monkeypatch):
    monkeypatch.setenv("FAILING", "enable-linger")
    assert "sudo loginctl enable-linger" in str(run("install").exception)
