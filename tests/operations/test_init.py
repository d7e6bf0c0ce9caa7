import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from microcast.cli.init import app
from microcast.config import load_settings
from microcast.core.errors import ConfigError
from microcast.operations.setup import interview
from microcast.operations.setup.place import read_elevation, read_position, read_zone
from tests.support.station_services import KEY, MAC, SECOND_KEY, SERVICES, celsius, newest, open_meteo

PLACE = ["--latitude=46.07", "--longitude=-11.13", "--elevation=200", "--timezone=Europe/Rome"]
SILENT = [*PLACE, "--model=icon_eu", "--source=none", "--yes"]
DECLINE = ["", "n", "n"]
"""Celsius, no service and no backfill."""


@pytest.fixture
def init(home, server, clock, monkeypatch):
    """Type the answers, with one server playing both Open-Meteo and the station's service."""
    monkeypatch.setenv("MICROCAST_FORECAST__BASE_URL", server.url)
    monkeypatch.setenv("MICROCAST_STATION__BASE_URL", server.url)

    def run(*answers, options=(), service="licor"):
        weather = ("/v1/search", "/v1/elevation", "/v1/forecast")
        server.answer = lambda request: (open_meteo if request.path in weather else SERVICES[service].answer)(request)
        return CliRunner().invoke(app, options, input="".join(f"{answer}\n" for answer in answers))

    run.commands = []
    monkeypatch.setattr(interview, "_run", lambda *words: run.commands.append(words) or True)
    return run


def test_with_every_option_it_asks_nothing_and_uses_no_network(init, home, server):
    assert init(options=SILENT).exit_code == 0
    settings = load_settings(home)
    assert (settings.site.longitude, settings.site.timezone.key, settings.forecast.model) == (
        -11.13,
        "Europe/Rome",
        "icon_eu",
    )
    assert home.config.stat().st_mode & 0o777 == 0o600
    assert "# Metres above sea level." in home.config.read_text()
    assert server.requests == init.commands == []


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("--latitude=95", "latitude"),
        ("--timezone=Mars/Base", "timezone"),
        ("--source=x", "ecowitt"),
        ("--model=x", "icon_d2"),
    ],
)
def test_wrong_option_saves_nothing(init, home, option, text):
    error = init(options=[*SILENT, option]).exception
    assert isinstance(error, ConfigError)
    assert text in error.cause
    assert not home.config.exists()


def test_missing_options_are_named(init):
    assert "--elevation, --timezone" in init(options=[*PLACE[:2], "--yes"]).exception.cause


def test_config_is_replaced_only_on_request_and_keeps_its_other_sections(init, configure, home):
    configure(backup={"keep": 3})
    before = home.config.read_bytes()
    assert "left as it is" in init(options=SILENT).exception.cause
    assert "left as it is" in init("").exception.cause
    assert init("y", "ecowitt").exit_code == 1, "the answers end early, as with Ctrl-D"
    assert home.config.read_bytes() == before
    assert init(options=[*SILENT, "--force"]).exit_code == 0
    assert (load_settings(home).backup.keep, load_settings(home).site.elevation) == (3, 200)
    assert home.config.with_name("config.toml.old").read_bytes() == before


def test_wrong_key_then_device_and_place_from_the_account(init, home):
    keys = [SECOND_KEY, "wrong-key", "", SECOND_KEY, f'"{KEY}" ']
    result = init("ecowitt", *keys, "y", "", "", "F", "", service="ecowitt")
    assert "rejected the API key" in result.output
    assert f"It reads {celsius(newest()):.1f} °C" in result.output
    settings = load_settings(home)
    assert (settings.station.device, settings.station.api_key.get_secret_value()) == (MAC, KEY)
    site = settings.site
    assert (site.latitude, site.longitude, site.elevation, site.timezone.key) == (46.6, 15.88, 291, "Europe/Ljubljana")
    assert settings.display.units == "imperial"
    assert init.commands == [("daemon", "install")]


def test_thermometer_is_chosen_and_place_found_by_name(init, home):
    result = init(
        "99", "LI-COR", KEY, "9", "8-1", "Nowhere", "Radlje, Slovenia", "1", "high", "950 ft", "CEST", "", *DECLINE
    )
    assert all(text in result.output for text in ("Type a number from", "No such place", "not the name of a time zone"))
    settings = load_settings(home)
    assert (settings.station.sensor, settings.site.name, settings.site.elevation) == ("8-1", "Radlje", 289.6)
    assert init.commands == []


def test_outside_icon_d2_the_best_model_is_chosen(init, home):
    assert "HRRR" in init("imported", "40.78 N, 73.88 W", "", "new york", *DECLINE).output
    assert load_settings(home).forecast.model == "ncep_hrrr_conus"


def test_public_station_becomes_the_site(init, home):
    init("nearest", "53, 8", "", "Berlin", "", "", "n", "y", service="brightsky")
    assert init.commands == [("backfill",)]
    settings = load_settings(home)
    assert (settings.station.device, settings.site.name, settings.site.latitude) == ("00044", "Near", 52.9)
    assert "Bright Sky" in settings.credit


def test_home_assistant_brings_its_humidity(init, home):
    init("Home Assistant", KEY, "", "", "", *DECLINE, service="homeassistant")
    assert load_settings(home).station.humidity_entity == "sensor.outdoor_humidity"


def test_push_explains_the_console(init, home, listen):
    result = init(MAC, "8087", listen, *DECLINE, options=[*PLACE, "--source=push"])
    assert "should be HOST:PORT" in result.output
    assert "/data/report/" in result.output
    assert load_settings(home).station.listen == listen


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("46.6, 15.88", (46.6, 15.88)),
        ("46,6 15,88", (46.6, 15.88)),
        ("46,6; 15,88", (46.6, 15.88)),
        ("46.6,15.88", (46.6, 15.88)),
        ("33.9° S, 18.4° E", (-33.9, 18.4)),
        ("""46°36'00.0"N 15°52'48.0"W""", (46.6, -15.88)),
        *((text, None) for text in ("Graz", "80331", "114 55", "46,6", "SW1A 1AA")),
    ],
)
def test_positions(text, position):
    assert read_position(text) == position


@given(st.floats(-90, 90), st.floats(-180, 180), st.sampled_from([", ", " ", ";"]), st.sampled_from(".,"))
def test_any_position_is_read_back(latitude, longitude, separator, mark):
    text = separator.join(f"{angle:.4f}".replace(".", mark) for angle in (latitude, longitude))
    assert read_position(text) == pytest.approx((latitude, longitude), abs=1e-4)


def test_heights_and_zones():
    assert [read_elevation(text) for text in ("291", "291,5 m", "1.200 m", "5,280 ft", "-3")] == [
        291,
        291.5,
        1200,
        1609.3,
        -3,
    ]
    assert [read_zone(text) for text in ("europe/berlin", "Los Angeles", "utc")] == [
        "Europe/Berlin",
        "America/Los_Angeles",
        "UTC",
    ]
    with pytest.raises(ValueError, match="Did you mean Europe/Berlin"):
        read_zone("Europe/Berln")
    with pytest.raises(ValueError, match="not the name"):
        read_zone("EST")
