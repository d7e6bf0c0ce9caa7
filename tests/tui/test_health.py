from microcast.core.job_health import Health, JobHealth, daemon_lock, write_health
from microcast.core.text import DASH
from tests.support.garden import NOW


def test_a_job_that_has_not_ended_yet_is_not_called_ok(garden, use_app):
    write_health(garden, Health(True, 1, NOW, {"outlook": JobHealth()}))
    with daemon_lock(garden):

        @use_app()
        async def _(owner):
            [row] = [line for line in (await owner.press("6")).splitlines() if "outlook " in line]
            assert row.strip("│ ").split() == ["outlook", DASH, "no", "result", "yet"]
