import logging
import time

from pydantic import SecretStr
from werkzeug import Response

from microcast.operations import delivery
from microcast.operations.delivery import Receipt, send_test_message


def answering_after(httpserver, seconds):
    httpserver.expect_request("/phone").respond_with_handler(lambda request: time.sleep(seconds) or Response())
    return [SecretStr(f"json://127.0.0.1:{httpserver.port}/phone")]


def test_a_service_that_answers_after_six_seconds_has_the_message(httpserver):
    assert send_test_message(answering_after(httpserver, 6), "Garden") == [Receipt(1, "JSON", "")]
    assert [request.json["title"] for request, _ in httpserver.log] == ["Test from microcast at Garden"]


def test_no_answer_is_told_apart_from_no_connection(httpserver, free_port, monkeypatch, caplog):
    monkeypatch.setattr(delivery, "ANSWER_SECONDS", 0.2)
    monkeypatch.setattr(logging.getLogger("apprise"), "handlers", [caplog.handler])
    urls = [*answering_after(httpserver, 0.6), SecretStr(f"json://127.0.0.1:{free_port}/hunter2")]
    receipts = send_test_message(urls, "Garden")
    assert [(bool(each.failure), each.unanswered) for each in receipts] == [(True, True), (True, False)]
    assert "read timeout" in caplog.text
    assert "hunter2" not in f"{receipts}{caplog.text}"
    while not httpserver.log:
        time.sleep(0.05)
