"""The configured thermometer is read from any file, and no other gets into its history."""

import numpy as np
import pytest

from microcast.core.errors import MicrocastError
from microcast.store.database import reading
from microcast.store.sensors import stored_thermometer

NOON = "2024-01-15 12:00"
CARD = (
    "Time,Indoor Temperature(℃),Indoor Humidity(%),Outdoor Temperature(℃),Outdoor Humidity(%),Wind(m/s),UVI\n"
    f"{NOON},21,45,10,80,5,0"
)
ALL_SENSORS = (
    "Time,CH1 Temperature(℃),CH1 Dew point(℃),CH1 Humidity(%),CH2 Temperature(℃),CH2 Dew point(℃),CH2 Humidity(%),"
    "WH35 CH2hum(%),AQIN Temperature(℃),AQIN Humidity(%),SoilMoisture CH2(%),WN34 CH1(℃),WN34 CH2(℃)\n"
    f"{NOON},15,4.7,50,3,2.3,95,12,22,40,33,--,6"
)
NETATMO = (
    'Name;Long;Lat;ModuleName;ModuleType\n"Home";15.9;46.6;"{}";{}\n'
    'Timestamp;"Timezone : Europe/Berlin";Temperature;Humidity{}\n1705316400;"2024/01/15 12:00:00";3;95{}'
)
GREENHOUSE = NETATMO.format("Glass house", "Indoor", ";CO2", ";500")


@pytest.mark.parametrize(
    ("text", "sensor", "air"),
    [
        (ALL_SENSORS, "ch2", [3, 95]),
        (ALL_SENSORS, "probe2", [6, np.nan]),
        (CARD, "indoor", [21, 45]),
        (
            "Date,Simple Date,Outdoor Temperature (°C),Humidity (%),Sensor 2 Temperature (°C),Sensor 2 Humidity (%)\n"
            f"2024-01-15T11:00:00Z,{NOON},10,80,3,95",
            "2",
            [3, 95],
        ),
        (f"date,tempf,humidity,temp2f (°F),humidity2\n{NOON},50,80,37.4,95", "ch2", [3, 95]),
        (
            "Time,Outdoor,,Temp and Humidity CH2,,Temp CH2,Rainfall\n,Temperature(℃),Humidity(%),Temperature(℃),"
            f"Humidity(%),Temperature(℃),Daily(mm)\n{NOON},10,80,3,95,6,0",
            "ch2",
            [3, 95],
        ),
        ("dateTime,usUnits,outTemp,outHumidity,extraTemp2,extraHumid2\n1705316400,1,50,80,37.4,95", "ch2", [3, 95]),
        ("dateTime,usUnits,outTemp,soilTemp1\n1705316400,16,10,6", "soil1", [6, np.nan]),
        (f",Temp,Out,Temp,Temp\nTime,Out,Hum,2nd,3rd\n{NOON},10,80,15,3", "ch2", [3, np.nan]),
        (GREENHOUSE, "Glass house", [3, 95]),
    ],
    ids=range(10),
)
def test_the_chosen_thermometer_is_read(parse, text, sensor, air):
    readings = parse(text, sensor=sensor).readings
    assert [readings["temperature"][0], readings["humidity"][0]] == pytest.approx(air, abs=0.01, nan_ok=True)


def test_a_card_gives_the_channel_and_the_wind_beside_it(take, write, configure, stored, home):
    write(CARD, "card/202401A.csv")
    card = write(ALL_SENSORS, "card/202401Allsensors_A.csv").parent
    assert "ch1 (15), probe2 (6). [station] sensor" in take(card, settings=configure(station={"sensor": "ch2"}))
    assert [stored()[name].item() for name in ("temperature", "humidity", "wind_speed")] == [3, 95, 5]
    with reading(home) as db:
        assert stored_thermometer(db).sensor == "ch2"


@pytest.mark.parametrize("text", [ALL_SENSORS, GREENHOUSE], ids=["card", "module"])
def test_no_other_thermometer_stands_in_for_the_main_one(take, stored, text):
    with pytest.raises(MicrocastError, match="no outdoor temperature") as refusal:
        take(text)
    assert "--column" not in refusal.value.remedy
    assert not len(stored())


def test_a_named_column_is_checked_too(take):
    with pytest.raises(MicrocastError, match='sensor = "ch2"'):
        take(ALL_SENSORS, "--column", "temperature=5")
    with pytest.raises(MicrocastError, match="not the temperature of the air"):
        take(ALL_SENSORS, "--column", "temperature=6")
    assert "1 new" in take(ALL_SENSORS, "--column", "temperature=5", as_is=True)


def test_a_column_without_a_sensor_name_is_asked_about(take, configure):
    orchard, log = configure(station={"sensor": "ch2"}), f"Time,Temp (°C)\n{NOON},3"
    with pytest.raises(MicrocastError, match="whether it has readings of thermometer ch2"):
        take(log, settings=orchard)
    assert "1 new" in take(log, "--column", "temperature=2", settings=orchard)


def test_an_answer_holds_only_for_the_same_columns(take, write, stored):
    asked = []
    for hour, names in ((1, "A,Temp B"), (2, "A,Temp B"), (3, "B,Temp A")):
        folder = write(
            f"Time,Temp {names}\n2024-01-15 0{hour}:00,{'3,9' if hour < 3 else '9,3'}", f"logs/{hour}"
        ).parent

    def ask(name, question):
        asked.append(name[-1])
        return next(choice for choice, sense in question.choices.items() if "Temp A" in sense)

    take(folder, ask=ask)
    assert (asked, stored()["temperature"].tolist()) == (["1", "3"], [3, 3, 3])


def test_a_change_of_thermometer_does_not_reach_into_the_old_history(take, configure, stored):
    log = "Time,Outdoor Temp (°C),CH1 Temp (°C)\n"
    take(f"{log}2024-01-15 12:00,10,3")
    later = f"{log}2024-01-15 11:00,10,3\n2024-01-16 12:00,10,3"
    with pytest.raises(MicrocastError, match="not mixed"):
        take(later, settings=configure(station={"sensor": "ch1"}))
    afresh = configure(station={"sensor": "ch1"}, training={"history_from": "2024-01-15"})
    assert "1 from the time of another thermometer" in take(later, settings=afresh)
    assert stored()["temperature"].tolist() == [10, 3]
