"""A table is understood or refused, however its header is laid out."""

import csv
import io
import json
import random
from pathlib import Path

import numpy as np
import pytest

from microcast.core.errors import MicrocastError
from microcast.core.readings.quality import SHIFTS, flag_readings
from microcast.ingest.files.layout import _is_data, _separator, _split
from tests.ingest.files.test_formats import AIR, FILES, HEADERS, assert_noon

FIELD = Path(__file__).with_name("field")
CASES = {case["file"]: case for case in json.loads((FIELD / "expected.json").read_text(encoding="utf-8"))}
REPORT = """\
                  Temp     Hi    Low   Out    Dew  Wind    Hi            In     In
  Date    Time     Out   Temp   Temp   Hum    Pt.   Dir   Dir   Bar    Temp    Hum
----------------------------------------------------------------------------------
15/01/24  12:00   10.0   11.4    8.2    80    6.7     E     W  1000.0  21.1     47
"""
TEXTS = {name: text for name, (text, _) in FILES.items()} | {"report": REPORT}
TEXTS |= {header[:4]: f"{header}\n15.01.2024 12:00;21,5;10,0;80;1.000,0;18;36;90" for header in HEADERS}
TEXTS |= {name: (FIELD / name).read_text(encoding="utf-8") for name in CASES}


def outcome(parse, text):
    """None for a refusal. Readings without a temperature are refused later, unless temperatures are stored."""
    try:
        readings = parse(text).readings
    except MicrocastError:
        return None
    values = {name: np.nan_to_num(column, nan=-1).round(2).tolist() for name, column in readings.values.items()}
    return (readings.time.tolist(), values) if "temperature" in values else None


def shift(lines, chosen, rng):
    count = rng.choice([1, 1, 2])
    left = rng.random() < 0.4 and not any(cell for n in chosen for cell in lines[n][:count])
    return [(line[count:] if left else [""] * count + line) if n in chosen else line for n, line in enumerate(lines)]


def pad(lines, chosen, rng):
    place, way = rng.randrange(1, max(map(len, lines))), rng.randrange(4)
    if way == 0:
        return [[*line[:place], "", *line[place:]] if n in chosen else line for n, line in enumerate(lines)]
    if way == 1:
        return [[*line, "", ""] if n in chosen else line for n, line in enumerate(lines)]
    if way == 2:
        return [[f" {cell}  " for cell in line] if n in chosen else line for n, line in enumerate(lines)]
    return [each for n, line in enumerate(lines) for each in ([line, []] if n in chosen else [line])]


def split(lines, chosen, rng):
    words = [cell.split(" ") for cell in lines[chosen[-1]]]
    on_top = rng.random() < 0.3
    cuts = [rng.randrange(1, len(each)) if len(each) > 1 else int(on_top) for each in words]
    halves = [[" ".join(each[part(cut)]) for each, cut in zip(words, cuts, strict=True)] for part in (slice, after)]
    return [*lines[: chosen[-1]], *halves, *lines[chosen[-1] + 1 :]]


def after(cut):
    return slice(cut, None)


def disturbed(text, rng):
    lines = text.replace("<br>", "").split("\n")
    separator = _separator(lines)
    rows = [_split(line, separator) for line in lines]
    last = max(n for n in range(min(8, len(rows))) if (any(rows[n]) and not _is_data(rows[n])) or n == 0)
    if _is_data(rows[last]):
        return None
    whole = [n for n in range(last + 1) if len(rows[n]) > 2 or n == last]
    chosen = whole if rng.random() < 0.5 else [rng.choice(whole)]
    if separator == " ":
        spaces = " " * rng.randrange(1, 9)
        moved = rng.choice(
            [lambda line: spaces + line, lambda line: line.removeprefix(spaces), lambda line: line + spaces]
        )
        return "\n".join(moved(line) if n in chosen else line for n, line in enumerate(lines))
    header = rng.choice([shift, pad, split])(rows[: last + 1], chosen, rng)
    output = io.StringIO()
    csv.writer(output, delimiter=separator, lineterminator="\n").writerows(header)
    return output.getvalue() + "\n".join(lines[last + 1 :])


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if disturbed(text, random.Random(0))])
def test_a_disturbed_header_gives_the_same_readings_or_a_refusal(parse, name):
    right = outcome(parse, TEXTS[name])
    texts = {disturbed(TEXTS[name], random.Random(f"{name}{seed}")) for seed in range(8)}
    outcomes = {text: outcome(parse, text) for text in texts}
    assert [(text, found) for text, found in outcomes.items() if found not in (right, None)] == []
    assert right in outcomes.values()


@pytest.mark.parametrize("name", CASES)
def test_files_in_the_shape_of_real_ones(parse, take, name):
    case = CASES[name]
    if case["outcome"] == "refuse":
        with pytest.raises(MicrocastError, match="no outdoor temperature") as refusal:
            take(FIELD / name)
        assert "--column" not in refusal.value.remedy
        return
    readings = parse(TEXTS[name], case["timezone"]).readings
    readings = readings.take(~np.isnan(readings["temperature"]))
    assert len(readings) == case.get("rows", len(readings))
    assert np.count_nonzero(flag_readings(readings) >> SHIFTS["temperature"] & 3) == case.get("flagged", 0)
    for variable, value in case.get("first", {}).items():
        found = f"{readings.time[0]}Z" if variable == "time" else readings[variable][0]
        assert found == pytest.approx(np.nan if value is None else value, abs=0.06, nan_ok=True)


@pytest.mark.parametrize(
    "text",
    [
        "Time,Temp (°C),RH\n1,2024-01-15 12:00,10,80",
        "Time,Temp (°C),RH\n2024-01-15,12:00,10,80",
        ",Time,Temp (°C),RH\n2024-01-15 12:00,10,80",
        "Time,Temp (°C),RH,Notes\n2024-01-15 12:00,10,80",
        ",Indoor,,\n,,,\nTime,Temp,Temp,Hum\n,°C,°C,%\n2024-01-15 12:00,21,10,80",
        "Time,Temp,Temp,Hum\n,°C,°C,%\n,Inside,,\n2024-01-15 12:00,21,10,80",
        ",Wind Chill,,\nTime,Temperature,Temperature,RH\n2024-01-15 12:00,7,10,80",
        "Time,Temperature (feels like),Temperature (air),RH\n2024-01-15 12:00,7,10,80",
        ",High Pond Farm,High Pond Farm,High Pond Farm\nTime,Temp (°C),RH,Wind\n2024-01-15 12:00,10,80,",
        "Zeit;Temperatur in °C;Feuchte in %\n15.01.2024 12:00;10;80",
        "Time,Temp (°F),Temp (°C),RH\n2024-01-15 12:00,50.1,10.00,80",
        "Time,Temp (mV),Temp (°C),Humidity (V),Humidity (%),Rain (%),Solar (W)\n2024-01-15 12:00,12,10,3,80,40,90",
        "Time,Wind - km/hr,Temp - °C,Hum\n2024-01-15 12:00,,10,80",
        "Time,Shed Hum,Shed Temp,Temp (°C),Hum\n2024-01-15 12:00,50,15,10,80",
        "Time,Temp,RH,Dew Point\n2024-01-15 12:00,50,80,44.1",
        "Time,Temp (°C),RH,Pressure (hPa)\n2024-01-15 12:00,10,80,760",
    ],
)
def test_headers_that_are_understood(parse, text):
    assert_noon(parse(text).readings, AIR)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Time,Temp (°C),RH\n2024-01-15 12:00,10,5,80", "more or fewer names"),
        ("Time,Indoor Temp,Outdoor Temp,Wind\n2024-01-15 12:00,10,3", "more or fewer names"),
        ("Time,Temp (°C),Dew Point (°C)\n2024-01-15 12:00,6.7,10", "dew point would lie above"),
        ("Time,Temp (°C),RH,Dew Point (°C)\n2024-01-15 12:00,21,80,6.7", "dew point does not follow"),
        ("Time,Temp (°C),RH\n2024-01-15 12:00,80,10", "cannot be the temperature"),
        ("Time,Temp (°C),RH,Bar (hPa)\n2024-01-15 12:00,10,1000,80", "do not fit its name"),
        ("Time,Temp (°C)\n2024-01-15 12:00,10\nTime,Temp (°F)\n2024-01-15 13:00,41", "Another header"),
    ],
)
def test_headers_that_are_refused(parse, text, cause):
    with pytest.raises(MicrocastError, match=cause):
        parse(text)


def test_a_first_line_without_its_margin_still_qualifies(parse):
    winter, indoors = TEXTS["davis-winter-unit.txt"], TEXTS["davis-indoor-only.txt"]
    assert outcome(parse, winter.lstrip()) == outcome(parse, winter) is not None
    assert outcome(parse, indoors.lstrip()) is outcome(parse, REPORT.lstrip()) is None


def test_a_spreadsheet_does_not_spoil_pywws_or_a_time_in_utc(parse):
    assert parse("15.01.2024 11:00;5,0;45;21;80;10;1.000,0;5;10;4;300,3;0;").readings["wind_direction"] == [90]
    assert_noon(parse("Time,Temp (°C),RH,DateUTC\n2024-01-15 06:00,10,80,45306.458333").readings, AIR)


def test_a_header_that_is_repeated_does_no_harm(parse):
    assert len(parse("Time,Temp (°C)\n2024-01-15 12:00,10\nTime,Temp (°C)\n2024-01-15 13:00,11").readings) == 2


def test_a_nameless_column_costs_only_what_the_values_cannot_vouch_for(parse):
    parsed = parse("Time,Temp (°C),RH,Bar (hPa),Rain (mm)\n2024-01-15 12:00,10,80,1000,7,0")
    assert_noon(parsed.readings, AIR | {"pressure": 1000})
    assert "Rain" in parsed.notes[0]


def test_the_elevation_tells_hectopascals_from_millimetres(parse):
    text = "Time,Temp (°C),Pressure\n2024-01-15 12:00,10,750"
    assert parse(text).readings["pressure"] == pytest.approx([1000], abs=0.1)
    assert parse(text, elevation=2500).readings["pressure"] == pytest.approx([750])


def test_a_log_of_the_room_is_known_by_its_file_name(parse):
    with pytest.raises(MicrocastError, match="no outdoor temperature"):
        parse("day month year hour minute temperature humidity\n15 1 2024 12 0 21.0 40", name="12024indoorlog.txt")
