"""One message when a lasting trouble begins, and one when it is over."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from microcast.config import Settings
from microcast.config.alerts import AlertsSettings
from microcast.core.errors import MicrocastError
from microcast.core.home import Home
from microcast.core.times import DAY, HOUR
from microcast.operations.delivery import Message
from microcast.operations.troubles import Trouble
from microcast.presentation.formatting import Clock

from .outbox import NEVER, Episode, Outbox, editing, send_waiting

RELAPSE_WITHIN = 6 * HOUR
RELAPSE_PATIENCE = HOUR
"""A trouble that soon returns must last this long, or a disk on the verge of full would send messages all day."""

_URLS = re.compile(r"""^\s*urls\s*=\s*(?:"[^"]*"|'[^']*'|\[(?:"[^"]*"|[^\]"])*\])""", re.MULTILINE)


def post_troubles(outbox: Outbox, found: Mapping[Trouble, str], settings: Settings, now: datetime) -> None:
    outbox.start_failed = False
    # A trouble that was hidden behind its cause gets its full time to pass once the cause has gone.
    judged = {trouble.name for trouble in found}
    outbox.troubles = {name: each for name, each in outbox.troubles.items() if each.announced or name in judged}
    for trouble, description in found.items():
        if trouble.event and trouble.event not in settings.alerts.events:
            outbox.troubles.pop(trouble.name, None)
        elif description:
            _begin(outbox, trouble, description, settings, now)
        elif (episode := outbox.troubles.pop(trouble.name, None)) and episode.announced:
            clock = Clock.of(settings)
            body = f"The trouble was noticed on {clock.moment(episode.noticed_at)}, and over by {clock.moment(now)}."
            title = trouble.title_when_over.format(settings.site.name)
            outbox.post(Message(title, body, "success"), now + 7 * DAY, trouble.name)
            outbox.troubles_ended[trouble.name] = now


def _begin(outbox: Outbox, trouble: Trouble, description: str, settings: Settings, now: datetime) -> None:
    episode = outbox.troubles.setdefault(trouble.name, Episode(noticed_at=now))
    # The clock may have been set back.
    episode.noticed_at = min(episode.noticed_at, now)
    ended = outbox.troubles_ended.get(trouble.name)
    patience = RELAPSE_PATIENCE if ended and abs(episode.noticed_at - ended) < RELAPSE_WITHIN else trouble.patience
    if not episode.announced and now - episode.noticed_at >= patience:
        outbox.post(Message(trouble.title.format(settings.site.name), description, "warning"), NEVER, trouble.name)
        episode.announced = True


def announce_failed_start(home: Home, error: MicrocastError, now: datetime) -> None:
    """After a reboot nobody sees that the config is refused. Its `urls` can usually still be read on their own."""
    with suppress(MicrocastError, OSError, ValueError):
        if line := _URLS.search(home.config.read_text(encoding="utf-8-sig", errors="replace")):
            urls = AlertsSettings.model_validate(tomllib.loads(line[0])).urls
            with editing(home) as outbox:
                # A service manager tries again every half minute.
                if urls and not outbox.start_failed:
                    body = f"There are no forecasts or warnings until this is mended. {error}"
                    outbox.post(Message("microcast cannot start", body, "warning"), NEVER, "config")
                    outbox.troubles["config"], outbox.start_failed = Episode(noticed_at=now, announced=True), True
            send_waiting(home, urls, now)
