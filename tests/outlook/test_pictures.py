"""Pictures as a further input of the day's CNN."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from microcast.config.outlook import DayNetworkSettings
from microcast.outlook import pictures as module
from microcast.outlook.day import LAST_HOUR, day_cases
from microcast.outlook.from_station import station_outlook
from microcast.outlook.networks import day_network, picture_network
from microcast.outlook.pictures import WITH_PICTURES, load_pictures, time_in_name, with_pictures
from microcast.scoring.metrics import mae
from tests.support.climate import BRIEF, store
from tests.support.sky import cloudy_weather, write_pictures

LAYOUTS = ["sky-%Y-%m-%d-%H%M.jpg", "%Y%m%d%H%M00.JPG", "cam2_%Y%m%d_%H%M00_01.png", "%Y-%m-%d %H.%M.00.webp"]
EVENING = np.array(["2026-04-10T21:00"], "datetime64[s]")


@given(st.datetimes(datetime(2000, 1, 1), datetime(2040, 1, 1)), st.sampled_from(LAYOUTS))  # noqa: DTZ001
def test_the_time_is_read_from_the_name_and_is_never_too_early(time, layout):
    zone, time = ZoneInfo("Australia/Sydney"), time.replace(second=0, microsecond=0, tzinfo=UTC)
    assert time_in_name(f"{time:%Y%m%dT%H%M}Z.png", zone) == time.timestamp()
    assert time_in_name(f"{time.astimezone(zone):{layout}}", zone) - time.timestamp() in (0, 3600)


@pytest.mark.parametrize(
    "name", ["IMG_1234.jpg", "2026-04-10.jpg", "202613401200.jpg", "202604101200.txt", "._202604101200.jpg"]
)
def test_other_names_are_passed_over(name):
    assert time_in_name(name, UTC) is None


def test_each_12_hours_give_their_newest_readable_picture_and_none_from_after_the_issue(
    tmp_path, settings, monkeypatch
):
    (tmp_path / "april").mkdir()
    Image.new("I;16", (300, 200), 50 * 256).save(tmp_path / "april" / "20260410-0900.png")
    Image.new("RGBA", (30, 20), (90, 90, 90)).save(tmp_path / "20260410-2000.png")
    Image.new("L", (2000, 1000), 120).save(tmp_path / "20260410-2200.png")
    (tmp_path / "20260410-2300.jpg").write_bytes((tmp_path / "20260410-2000.png").read_bytes()[:50])
    Image.new("L", (30, 20), 250).save(tmp_path / "20260410-2301.png")
    monkeypatch.setattr(module, "MOST_PIXELS", 1_000_000)
    loaded = load_pictures(tmp_path, settings, EVENING)
    assert loaded.pixels[loaded.rows[0]].mean(axis=(1, 2)).tolist() == [90, 50]
    assert loaded.notes == ("2 pictures could not be read, such as 20260410-2200.png.",)
    monkeypatch.setattr(module, "MOST_FILES", 4)
    assert "more than 4 files" in load_pictures(tmp_path, settings, EVENING).notes[0]


def test_pictures_of_tomorrows_cloud_lower_the_cnns_error(home, configure):
    settings = configure(site={"timezone": "UTC"}, outlook={"images": "sky"})
    hours, cloud = cloudy_weather("2020-01-01", 500)
    write_pictures(home.config.parent / "sky", "2020-01-01", cloud)
    cases, pictures = with_pictures(home, settings, day_cases(hours, UTC, days=1), LAST_HOUR)
    (past, later), network = cases.split(100), DayNetworkSettings(steps=90)
    blind = mae(day_network("CNN", network, past, later), later.targets)
    assert mae(picture_network(network, pictures.pixels, past, later), later.targets) < 0.85 * blind


def test_they_are_a_candidate_and_missing_or_unreadable_ones_cost_nothing(home, configure):
    (hours, cloud), now = cloudy_weather("2020-01-01", 320), datetime(2020, 11, 16, tzinfo=UTC)
    store(home, hours)
    without = station_outlook(home, configure(outlook=BRIEF), "day", now)
    settings, folder = configure(outlook=BRIEF | {"images": "sky"}), home.config.parent / "sky"
    missing = station_outlook(home, settings, "day", now)
    assert (missing.points, "has no picture" in missing.notes[0]) == (without.points, True)

    write_pictures(folder, "2020-01-01", cloud)
    assert WITH_PICTURES in station_outlook(home, settings, "day", now).scores
    for path in sorted(folder.iterdir())[-6:]:
        path.write_bytes(b"")
    broken = station_outlook(home, settings, "day", now)
    assert (broken.points, "could not be read" in broken.notes[0]) == (without.points, True)
