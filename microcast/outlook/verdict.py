"""An outlook's method and worth, in words for the owner."""

from collections.abc import Mapping
from itertools import takewhile

from microcast.core.text import count, percent
from microcast.outlook.choice import Choice
from microcast.outlook.stored import Range


def describe_method(weights: Mapping[str, float]) -> str:
    *others, last = sorted(weights, key=weights.__getitem__, reverse=True)
    return f"a blend of {', '.join(others)} and {last}" if others else last


def judge(name: Range, choice: Choice) -> tuple[bool, str]:
    """Whether it beat climatology by more than chance, and a sentence that says so."""
    tried = f"the last {count(len(choice.validation), choice.rules.unit)}"
    if name != "weeks":
        if (gain := choice.gain()).is_win:
            return True, f"It had {percent(gain.gain)} less error than climatology over {tried}."
    else:
        leads = range(len(choice.rules.quantities))
        if wins := list(takewhile(lambda gain: gain.is_win, (choice.gain(slice(n, n + 1)) for n in leads))):
            rest = f" From day {len(wins) + 1} on it is no better than climatology." if len(wins) < len(leads) else ""
            then = f" and {percent(wins[-1].gain)} less on day {len(wins)}" if len(wins) > 1 else ""
            return (
                True,
                f"It had {percent(wins[0].gain)} less error than climatology on day 1{then} over {tried}.{rest}",
            )
    return False, f"It was no better than climatology, the usual temperature for the time of year, over {tried}."
