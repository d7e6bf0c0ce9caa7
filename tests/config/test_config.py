import re
import tomllib
from pathlib import Path

import pytest

from microcast.config import Settings, load_settings
from microcast.config.document import render
from microcast.config.settings import parse_settings
from microcast.core.errors import ConfigError
from tests.conftest import SITE

EXAMPLE = (Path(__file__).parents[2] / "config.example.toml").read_text(encoding="utf-8")


def test_the_example_equals_the_settings():
    assert render({}) == EXAMPLE, "Run: python -m microcast.config.document > config.example.toml"


def test_every_line_of_the_example_is_valid_once_uncommented():
    tables = tomllib.loads(re.sub(r"(?m)^# (?=\w+ = )", "", EXAMPLE))
    tables["mqtt"]["tls"] = True  # The example's ca_file needs it.
    parse_settings(tables)
    for name, field in Settings.model_fields.items():
        assert set(tables[name]) == set(field.annotation.model_fields)
        assert all(setting.description for setting in field.annotation.model_fields.values())


def test_the_settings_that_owners_change_come_first():
    common = EXAMPLE.partition("Few owners need")[0]
    assert list(tomllib.loads(common)) == ["site", "alerts", "display", "api", "mqtt", "station", "backup"]


def test_an_owners_text_survives_being_written():
    name = 'a "b"\n[mqtt]\\ #<c>'
    assert tomllib.loads(render({"site": SITE | {"name": name}}))["site"]["name"] == name


def test_the_environment_overrides_one_key_and_leaves_the_rest(configure, monkeypatch):
    monkeypatch.setenv("MICROCAST_SITE__ELEVATION", "12")
    site = configure().site
    assert (site.elevation, site.latitude) == (12, SITE["latitude"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("46.6", "146.6", r"\[site\] latitude should be less than or equal to 90"),
        ("46.6", "46,6", r"not valid TOML.*line \d+.*decimal point"),
        ('"Garden"', "“Garden”", "straight quotes"),
        ("name = ", "name =\xa0", "invisible character"),
        ("[site]", "```toml\n[site]", r"line 1.*A line is a \[table\]"),
        ("latitude", "lattitude", r"latitude is missing; \[site\] lattitude is not a setting"),
        ("Europe/Ljubljana", "Europe/Nowhere", r"\[site\] timezone"),
        ("[site]", "[outlook.day_cnn]\ndays = 99\n[site]", r"\[outlook.day_cnn\] days should be less"),
        ("[site]", '[station]\napikey = "hunter2"\n[site]', r"\[station\] apikey is not a setting"),
    ],
)
def test_a_mistake_is_named(home, settings, old, new, message):
    home.config.write_text(home.config.read_text().replace(old, new))
    with pytest.raises(ConfigError, match=message) as raised:
        load_settings(home)
    assert "hunter2" not in str(raised.value)


def test_a_file_saved_by_notepad_reads_the_same(home, settings):
    home.config.write_bytes(home.config.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_settings(home) == settings


def test_a_choice_may_be_written_in_any_case(configure):
    settings = configure(site={"name": "The Garden"}, display={"units": "Imperial"})
    assert (settings.site.name, settings.display.units) == ("The Garden", "imperial")


def test_a_name_that_the_terminal_cannot_show_is_no_crash(configure, microcast, monkeypatch):
    configure(site={"name": "Gärtchen"})
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "G?rtchen" in microcast("status").stdout
