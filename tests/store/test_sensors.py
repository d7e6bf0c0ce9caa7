from datetime import UTC, datetime, timedelta

import pytest

from microcast.core.series import Series
from microcast.core.thermometers import is_service_id, thermometer_name
from microcast.core.times import DAY, HOUR, Span
from microcast.store import gaps
from microcast.store.arrays import EARLIEST
from microcast.store.database import reading, writing
from microcast.store.readings import add_readings
from microcast.store.sensors import OtherThermometerError, check_history, claim_history, stored_thermometer

NOON = datetime(2026, 5, 4, 12, tzinfo=UTC)
SECOND = timedelta(seconds=1)


@pytest.fixture
def store(home, configure):
    """Store a reading as the polls do, and give the time from which the history is that thermometer's."""

    def claim_and_add(time, history_from=None, variable="temperature", **station):
        settings = configure(station=station, training={"history_from": history_from} if history_from else {})
        with writing(home) as db:
            since = claim_history(db, settings)
            add_readings(db, Series.from_records([(time, {variable: 10})]), time)
        return since

    return claim_and_add


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("outdoor", ["", "Outdoor", "outTemp"]),
        ("indoor", ["inTemp", "tempinf"]),
        ("ch1", ["1", "CH 1", "ch01", "channel 1", "temp1f", "extraTemp1", "temp_and_humidity_ch1"]),
        ("probe2", ["tf_ch2", "temp_ch2", "Probe 2"]),
        ("soil3", ["soilTemp3", "soiltemp3f"]),
        ("21079936-1", ["21079936-1"]),
    ],
)
def test_each_spelling_gives_the_one_name(name, spellings):
    assert {thermometer_name(spelling) for spelling in spellings} == {name}
    assert is_service_id(name) == (name == "21079936-1")


def test_a_number_is_an_id_where_there_are_no_channels(configure):
    assert configure(station={"source": "weatherlink", "sensor": 14}).station.thermometer == "14"
    assert configure(station={"source": "ambient", "sensor": 4}).station.thermometer == "ch4"


def test_readings_without_a_record_are_the_main_outdoor_ones(home, store):
    with writing(home) as db:
        add_readings(db, Series.from_records([(NOON, {"temperature": 10})]), NOON)
    with pytest.raises(OtherThermometerError, match=r"main outdoor thermometer.*ch1.*history_from = 2026-05-04"):
        store(NOON + HOUR, sensor="1")
    assert store(NOON + HOUR) == EARLIEST


def test_the_sensor_that_the_first_release_read_by_its_id_stays_accepted(home, store):
    with writing(home) as db:
        add_readings(db, Series.from_records([(NOON, {"temperature": 10})]), NOON)
        gaps.note_settled(db, "station weatherlink 9 14", [Span(NOON - HOUR, NOON)])
    with pytest.raises(OtherThermometerError, match="thermometer 14"):
        store(NOON + HOUR, source="weatherlink", device="9", sensor="18")
    assert store(NOON + HOUR, source="weatherlink", device="9", sensor="14") == EARLIEST


def test_a_thermometer_that_never_gave_a_temperature_is_left_freely(store):
    store(NOON, variable="pressure")
    assert store(NOON + HOUR, sensor="ch1") == EARLIEST


def test_a_new_history_begins_after_the_last_reading_of_the_old_one(home, store, configure):
    store(NOON)
    with pytest.raises(OtherThermometerError):
        store(NOON + HOUR, (NOON - DAY).date(), sensor="ch1")
    for hours in (1, 72):
        assert store(NOON + hours * HOUR, NOON.date(), sensor="ch1") == NOON + SECOND
    with reading(home) as db:
        assert stored_thermometer(db).sensor == "ch1"
        with pytest.raises(OtherThermometerError, match="up to 2026-05-04"):
            check_history(db, configure(station={"sensor": "ch1"}))
    with pytest.raises(OtherThermometerError, match="up to 2026-05-07 come from thermometer ch1"):
        store(NOON + 4 * DAY, NOON.date())


def test_a_renamed_thermometer_keeps_its_history_and_the_next_change_is_noticed(store):
    store(NOON, sensor="ch1")
    assert store(NOON + HOUR, sensor="ch2", same_as="1") == EARLIEST
    with pytest.raises(OtherThermometerError, match='same_as = "ch2"'):
        store(NOON + 2 * HOUR, sensor="ch3", same_as="1")


def test_another_device_is_another_thermometer_but_another_source_is_not(store):
    store(NOON, source="homeassistant", device="sensor.lawn")
    store(NOON + HOUR, source="homeassistant")
    with pytest.raises(OtherThermometerError, match=r"device sensor\.lawn.*device sensor\.orchard"):
        store(NOON + 2 * HOUR, source="homeassistant", device="sensor.orchard")
    assert store(NOON + 2 * HOUR, source="ecowitt", device="AA:BB:CC:00:11:22") == EARLIEST
