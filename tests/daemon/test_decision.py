"""Which messages a run of forecasts brings. Hours count from 14:10 on a Friday."""

import random
import re
from collections import Counter
from datetime import UTC, datetime

import pytest

from microcast.core.times import HOUR
from microcast.daemon.notify.alerts import post_warnings
from microcast.daemon.notify.decision import decide
from microcast.daemon.notify.outbox import Outbox
from microcast.presentation.tonight import tonight
from tests.support.forecasts import AFTERNOON, ZONE, daily_cycle, make_forecast, without_reference

WARNING, CLEAR = "Frost likely at Garden", "All clear at Garden: frost is no longer expected"
COLDER, MILDER, SURER = (f"Frost update for Garden: {news}" for news in ("colder", "less cold", "more likely"))


@pytest.fixture
def replay(configure):
    """`changes` maps an hour to the weather, or the low, that is forecast from then on. Gives messages by hour."""

    def run(changes, until=18, start=AFTERNOON, sections=(), **alerts):
        settings, outbox, messages = configure(alerts=alerts, **dict(sections)), Outbox(), {}
        for hour in range(min(changes), until + 1):
            weather, now = changes[max(each for each in changes if each <= hour)], start + hour * HOUR
            forecast = make_forecast(now, weather if callable(weather) else daily_cycle(weather, weather + 12))
            post_warnings(outbox, forecast, settings, now)
            if outbox.pending:
                [messages[hour]], outbox.pending = [entry.message for entry in outbox.pending], []
        return messages

    return run


def titles(messages):
    return {hour: message.title for hour, message in messages.items()}


def test_the_afternoons_message_names_the_low_of_the_whole_night(replay):
    messages = replay({-4: -4.0})
    assert titles(messages) == {0: WARNING}
    assert messages[0].body.startswith("Tonight: low -4.0 °C around 06:00")


def test_each_night_gets_a_message_if_the_afternoon_between_thaws(replay):
    assert titles(replay({0: daily_cycle(-4.1, 5)}, until=66)) == {0: WARNING, 24: WARNING, 48: WARNING}


def test_a_run_eight_degrees_colder_brings_an_update(replay):
    messages = replay({0: 2.4, 3: -5.6}, frost_below_celsius=3)
    assert titles(messages) == {0: WARNING, 3: COLDER}
    assert "low -5.6 °C" in messages[3].body
    assert "The last message said 2.4 °C." in messages[3].body


def test_a_message_has_the_screens_figures_and_names_its_threshold(replay, configure):
    [message] = replay({0: 2.4}, frost_below_celsius=3).values()
    settings = configure(alerts={"frost_below_celsius": 3})
    on_screen = tonight(make_forecast(AFTERNOON, daily_cycle(2.4, 14.4)), settings, AFTERNOON)
    assert message.body.startswith(on_screen.night_sentence)
    assert re.findall(r"\d+ % .*?°C", message.body) == ["79 % chance below 3 °C"]


@pytest.mark.parametrize("low", [step / 50 for step in range(-10, 19)])
def test_a_message_never_contradicts_itself(replay, low):
    [message] = replay({0: low}, until=0).values()
    shown, percent = (float(re.search(pattern, message.body)[1]) for pattern in (r"low (\S+) °C", r"(\d+) % chance"))
    assert ("likely" in message.title) == (percent >= 50)
    assert shown < 0 if percent > 50 else shown >= 0


@pytest.mark.parametrize(
    ("lows", "expected"),
    [
        ({0: 5}, {}),
        ({0: -2, 1: -3, 2: -1, 3: -3.2}, {0: WARNING}),
        ({0: -1, 2: 0.7, 3: -1, 4: 0.7, 5: -1}, {0: WARNING}),
        ({0: -2, 3: 4}, {0: WARNING, 3: CLEAR}),
        ({0: -2, 2: 4, 4: -2, 5: 4, 7: -9}, {0: WARNING, 2: CLEAR, 4: WARNING}),
        ({0: 0.3, 2: -0.9}, {0: "Frost possible at Garden", 2: SURER}),
        ({0: -1, 1: -2.5, 2: -4, 3: -4.5}, {0: WARNING, 1: COLDER, 7: COLDER}),
        ({0: -1, 1: -3, 2: -7, 3: -11}, {0: WARNING, 1: COLDER, 2: COLDER}),
        ({0: -1, 1: -3, 2: 5}, {0: WARNING, 1: COLDER, 7: CLEAR}),
        ({0: -5, 1: -2}, {0: WARNING, 7: MILDER}),
        ({0: 5, 11: -2}, {11: WARNING}),
        ({0: -1, 10: -3}, {0: WARNING}),
        ({0: -1, 10: -5}, {0: WARNING, 10: COLDER}),
        ({0: -1, 10: 5}, {0: WARNING}),
        ({17: -3}, {}),
        ({-5: daily_cycle(-14, 0.5)}, {-3: WARNING}),
    ],
    ids=[
        *("mild", "small changes", "a wavering chance", "turns safe", "at most three", "far surer"),
        *("the third waits for 21:00", "unless much worse", "a last all-clear waits too", "milder"),
        *("a late surprise", "asleep", "woken", "not woken for good news", "already over", "an early start"),
    ],
)
def test_messages_follow_the_night(replay, lows, expected):
    assert titles(replay(lows)) == expected


def test_a_further_threshold_brings_an_update(replay):
    messages = replay({0: -1.2, 1: -2.1}, frost_below_celsius=[0, -2])
    assert titles(messages) == {0: WARNING, 1: COLDER}
    assert "55 % below -2 °C" in messages[1].body


def test_a_spell_is_one_event_until_it_deepens_or_breaks(replay):
    changes = {0: daily_cycle(-8, -2), 44: daily_cycle(-12, -2), 68: daily_cycle(-12, 6)}
    assert titles(replay(changes, until=90)) == {0: WARNING, 48: COLDER, 72: WARNING}


def test_a_spell_for_tomatoes_is_none_for_blossom(replay):
    assert list(replay({0: daily_cycle(-4, 2)}, until=40, frost_below_celsius=[3, -2])) == [0, 24]


def test_heat_is_told_the_evening_before_in_the_owners_units_and_never_at_night(replay):
    sections = {"display": {"units": "imperial", "clock": "12h"}, "site": {"simulated": True}}
    changes = {
        0: daily_cycle(18, 30),
        3: lambda at: daily_cycle(18, 35 if at.day == 11 else 30)(at),
        11: daily_cycle(18, 39),
        19: daily_cycle(18, 25),
    }
    messages = replay(changes, until=27, sections=sections)
    assert titles(messages) == {
        4: "Heat likely at Garden",
        16: "Heat update for Garden: hotter",
        19: "All clear at Garden: heat is no longer expected",
    }
    assert messages[4].body.startswith("Tomorrow: high 95.0 °F around 3 pm")
    assert all(part in messages[4].body for part in ("above 89.6 °F", "Simulated"))


@pytest.mark.parametrize(
    ("alerts", "messages"),
    [
        ({"events": ["heat"]}, 0),
        ({"frost_below_celsius": -3}, 0),
        ({"frost_below_celsius": -3, "chance_percent": 5}, 1),
    ],
)
def test_the_owners_settings_decide(replay, alerts, messages):
    assert len(replay({0: -2}, **alerts)) == messages


@pytest.mark.parametrize("day", ["2026-03-28", "2026-10-24"])
def test_the_afternoon_is_local_when_the_clocks_change(replay, day):
    start = datetime.fromisoformat(f"{day} 14:02").replace(tzinfo=ZONE).astimezone(UTC)
    assert list(replay({-3: -2}, until=30, start=start)) == [0, 23 if "-03-" in day else 25]


def test_an_old_forecast_warns_and_says_that_it_is_old_but_gives_no_all_clear(settings):
    outbox, morning = Outbox(), AFTERNOON - 5 * HOUR
    post_warnings(outbox, without_reference(make_forecast(morning)), settings, AFTERNOON)
    assert "This forecast is old" in outbox.pending[0].message.body
    assert "ICON-D2 says" not in outbox.pending[0].message.body
    assert decide(make_forecast(morning, daily_cycle(6, 15)), settings, AFTERNOON, outbox.told) == []


def test_what_a_clock_that_ran_ahead_sent_does_not_silence_the_real_night(settings):
    outbox, later = Outbox(), AFTERNOON + 48 * HOUR
    for now in (later, AFTERNOON, later):
        outbox.pending = []
        post_warnings(outbox, make_forecast(now), settings, now)
    assert len(outbox.pending) == 1


@pytest.mark.parametrize("seed", range(20))
def test_however_forecasts_jump_a_night_gets_at_most_three_messages_and_a_frost_at_least_one(replay, seed):
    jumps = random.Random(seed)
    lows = {hour: jumps.uniform(-7, 6) for hour in range(43)}
    per_night = Counter(hour >= 19 for hour in replay(lows, until=42))
    assert all(1 <= per_night[night] <= 3 for night in (False, True))
