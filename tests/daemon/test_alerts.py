import logging
from datetime import timedelta

import pytest
from werkzeug import Response

from microcast.core.errors import ConfigError, MicrocastError
from microcast.core.times import DAY, HOUR
from microcast.daemon.notify import outbox
from microcast.daemon.notify.alerts import check_alerts
from microcast.daemon.notify.weekly_report import report_if_due
from microcast.operations.delivery import Receipt

MINUTE = timedelta(minutes=1)


@pytest.fixture
def alerting(configure, httpserver):
    def settings(*paths, sections=(), **alerts):
        urls = [f"json://127.0.0.1:{httpserver.port}/{path}" for path in paths or ["phone"]]
        return configure(alerts={"urls": urls, **alerts}, **dict(sections))

    return settings


@pytest.fixture
def sent(monkeypatch):
    """The messages, for tests of what is said and when. Others send through Apprise."""
    messages = []

    def deliver(message, urls):
        messages.append(message)
        return [Receipt(number, "JSON", "") for number in urls]

    monkeypatch.setattr(outbox, "deliver", deliver)
    return messages


def frosty_mornings(time):
    return -2 if 2 <= time.hour <= 4 else 8


def test_a_frost_warning_gives_chance_and_local_time(home, alerting, sent, issue, evening):
    issue(lambda at: {2: 0.1, 3: -1.5}.get(at.hour, 8), evening)
    settings = alerting()
    check_alerts(home, settings, evening)
    [message] = sent
    assert message.title == "Frost likely at Garden"
    chance, rest = message.body.split(" % chance of going ")
    assert 90 < int(chance) < 100
    assert rest.splitlines() == [
        "below 0.0 °C, from Sat 11 Apr 04:00.",
        "Lowest: -1.5 °C on Sat 11 Apr 05:00 (80 % band -2.5 °C to -0.5 °C). ICON-D2 says 0.5 °C.",
        settings.credit,
    ]


def test_heat_in_the_owners_units_and_labelled_if_simulated(home, alerting, sent, issue, evening):
    issue(lambda at: 35 if at.hour == 17 else 20, evening)
    check_alerts(home, alerting(sections={"display": {"units": "imperial"}, "site": {"simulated": True}}), evening)
    [message] = sent
    assert message.title == "Heat likely at Garden"
    assert all(part in message.body for part in ("above 89.6 °F", "Highest: 95.0 °F", "Simulated"))


@pytest.mark.parametrize(
    ("weather", "warnings"),
    [
        (frosty_mornings, 3),
        (lambda at: 3 if 9 <= at.hour <= 16 else -3, 3),
        (lambda at: -10, 1),
        (lambda at: 5, 0),
    ],
    ids=["three mornings", "three long nights", "one cold spell", "mild"],
)
def test_one_message_for_each_event(home, alerting, sent, issue, evening, weather, warnings):
    settings, hours = alerting(), [evening + hour * HOUR for hour in range(0, 54, 2)]
    issue(weather, *hours)
    for now in hours:
        check_alerts(home, settings, now)
    assert len(sent) == warnings


def test_a_chance_that_comes_and_goes_is_one_event(home, alerting, sent, issue, evening):
    settings = alerting()
    for hour, (coldest_at, low) in enumerate([(2, -1), (2, 6), (5, -1), (3, 6), (1, -1)]):
        issue(lambda at: low if at.hour == coldest_at else 8, evening + hour * HOUR)  # noqa: B023
        check_alerts(home, settings, evening + hour * HOUR)
    assert len(sent) == 1


@pytest.mark.parametrize(
    ("later", "alerts", "warnings"),
    [
        (3 * HOUR, {}, 0),
        (HOUR, {"events": ["heat"]}, 0),
        (HOUR, {"frost_below_celsius": -6}, 0),
        (HOUR, {"frost_below_celsius": -3}, 0),
        (HOUR, {"frost_below_celsius": -3, "chance_percent": 5}, 1),
    ],
)
def test_a_stale_or_unwanted_forecast_alerts_nobody(home, alerting, sent, issue, evening, later, alerts, warnings):
    issue(frosty_mornings, evening)
    check_alerts(home, alerting(**alerts), evening + later)
    assert len(sent) == warnings


def test_silence_and_recovery_are_told_once(home, alerting, sent, measure, evening):
    settings = alerting(sections={"station": {"source": "push"}})
    measure(lambda at: 9, evening)
    for hours in (1, 2.9, 3.1, 3.5, 4, 30):
        check_alerts(home, settings, evening + hours * HOUR)
    measure(lambda at: 9, evening + 31 * HOUR)
    for hours in (31, 32):
        check_alerts(home, settings, evening + hours * HOUR)
    assert [message.title for message in sent] == ["The station at Garden is silent", "The station at Garden is back"]
    assert "for 3 hours, since Fri 10 Apr 18:00" in sent[0].body


def test_the_daemons_own_downtime_is_not_blamed_on_the_station(home, alerting, sent, measure, evening):
    settings = alerting(sections={"station": {"source": "push"}})
    measure(lambda at: 9, evening)
    check_alerts(home, settings, evening + DAY)
    measure(lambda at: 9, evening + DAY)
    check_alerts(home, settings, evening + DAY + 30 * MINUTE)
    assert sent == []


def test_imported_files_are_no_silent_station(home, alerting, sent, measure, evening):
    measure(lambda at: 9, evening)
    for days in (1, 2):
        check_alerts(home, alerting(), evening + days * DAY)
    assert sent == []


def test_a_failed_message_is_sent_later_and_only_where_it_failed(home, alerting, httpserver, issue, evening, caplog):
    caplog.set_level(logging.DEBUG, "microcast")
    settings = alerting("phone-key", "mail-key")
    httpserver.expect_oneshot_request("/mail-key").respond_with_response(Response("bad mail-key", 503))
    for path in ("/phone-key", "/mail-key"):
        httpserver.expect_request(path).respond_with_data("")
    issue(frosty_mornings, evening)
    with pytest.raises(MicrocastError, match=r"alert URL 2 \(JSON\): it answered with status 503") as raised:
        check_alerts(home, settings, evening)
    for minutes in (5, 10):
        check_alerts(home, settings, evening + minutes * MINUTE)
    arrived = [(request.path, request.json["title"]) for request, reply in httpserver.log if reply.status_code == 200]
    assert arrived == [("/phone-key", "Frost likely at Garden"), ("/mail-key", "Frost likely at Garden")]
    ours = "".join(record.getMessage() for record in caplog.records if record.name.startswith("microcast"))
    assert "-key" not in f"{raised.value}{ours}{(home.state / 'alerts.json').read_text()}"


def test_a_warning_is_not_sent_after_its_frost(home, alerting, sent, issue, evening, monkeypatch):
    issue(frosty_mornings, evening)
    with monkeypatch.context() as patch, pytest.raises(MicrocastError):
        patch.setattr(outbox, "deliver", lambda message, urls: [Receipt(1, "JSON", "no network")])
        check_alerts(home, alerting(), evening)
    check_alerts(home, alerting(), evening + 14 * HOUR)
    assert sent == []


def test_a_damaged_record_does_not_end_the_warnings(home, alerting, sent, issue, evening):
    issue(frosty_mornings, evening)
    (home.state / "alerts.json").write_bytes(b"\0\xff")
    check_alerts(home, alerting(), evening)
    assert len(sent) == 1


@pytest.mark.parametrize("wanted", [True, False])
def test_the_weekly_report_is_saved_and_sent_once(home, alerting, httpserver, issue, measure, evening, wanted):
    settings = alerting(weekly_report=wanted)
    httpserver.expect_request("/phone").respond_with_data("")
    issue(lambda at: 10, evening)
    measure(lambda at: 10.5 + at.hour % 2 / 100, *(evening + hour * HOUR for hour in range(13)))
    monday_at_eight = evening + 2 * DAY + 14 * HOUR
    report_if_due(home, settings, monday_at_eight - MINUTE)
    assert not home.reports.exists()
    for later in (0 * HOUR, HOUR, 3 * DAY, 8 * DAY):
        report_if_due(home, settings, monday_at_eight + later)
    assert [path.name for path in home.reports.iterdir()] == ["2026-W15.html"]
    assert len(httpserver.log) == wanted
    for request, _ in httpserver.log:
        assert "6 Apr 2026 to 12 Apr 2026" in request.json["message"]
        assert "66 % smaller misses" in request.json["message"]
        assert request.json["attachments"][0]["filename"] == "2026-W15.html"


def test_the_test_command_names_each_url_without_showing_it(configure, httpserver, microcast):
    configure()
    assert "Set [alerts] urls" in microcast("daemon", "test-alert").stderr
    httpserver.expect_request("/hunter2").respond_with_data("")
    configure(alerts={"urls": f"json://127.0.0.1:{httpserver.port}/hunter2 nonsense://hunter2"})
    done = microcast("daemon", "test-alert")
    assert (done.returncode, done.stdout) == (1, "Sent to alert URL 1 (JSON).\n")
    assert "alert URL 2: Apprise cannot read that URL" in done.stderr
    assert "hunter2" not in done.stderr


def test_a_threshold_in_fahrenheit_is_refused(configure):
    with pytest.raises(ConfigError, match="frost_below_celsius"):
        configure(alerts={"frost_below_celsius": 32})
