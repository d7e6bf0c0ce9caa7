"""Whether this computer's clock can be trusted. A forecast for the wrong hour would stand when that hour comes."""

from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from microcast.core.errors import ClockError
from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.core.times import DAY, HOUR, iso

MOST_AHEAD = timedelta(minutes=30)

_REMEDY = "Set the clock, or let it synchronise."


class ClockBehindError(ClockError):
    def __init__(self, now: datetime) -> None:
        super().__init__(
            f"This computer's clock says {iso(now)}, which is before the weather model's newest run.", _REMEDY
        )


class ClockAheadError(ClockError):
    def __init__(self, ahead: timedelta) -> None:
        super().__init__(f"This computer's clock is {round(ahead / HOUR, 1):g} h ahead of Open-Meteo's.", _REMEDY)


def compare_clocks(home: Home, ours: datetime, theirs: datetime) -> None:
    """Raise an error if ours is ahead, and remember the outcome for `require_right_clock`."""
    is_ahead = ours - theirs > MOST_AHEAD
    # A disk that cannot be written has its own message.
    with suppress(OSError):
        if is_ahead:
            write_atomically(_path(home), f"{iso(ours)} {iso(theirs)}".encode())
        else:
            _path(home).unlink(missing_ok=True)
    if is_ahead:
        raise ClockAheadError(ours - theirs)


def require_right_clock(home: Home, now: datetime) -> None:
    """Raise an error if the clock was ahead when it was compared, in the last day, and has not been set back since."""
    with suppress(OSError, ValueError):
        ours, theirs = map(datetime.fromisoformat, _path(home).read_text().split())
        if ours - MOST_AHEAD <= now < ours + DAY:
            raise ClockAheadError(ours - theirs)
        _path(home).unlink()


def _path(home: Home) -> Path:
    return home.state / "clock-ahead"
