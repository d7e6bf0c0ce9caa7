"""One name for each thermometer of a station, whichever source or file its readings come through.

`outdoor` is the main one and `indoor` the console's own. `ch1`, `ch2` and so on are the extra air thermometers,
`probe1` is one on a cable (Ecowitt's WN34), and `soil1` and `leaf1` are what they say. Where a service has no
channels, a thermometer goes by the id that the service gives it.
"""

import re
from typing import NamedTuple

OUTDOOR, INDOOR = "outdoor", "indoor"

# Each kind with the ways in which consoles, clouds and WeeWX spell it, in lower case and without separators.
_SPELLINGS = {
    "ch": r"(?:ch|channel|temp|extratemp|tempandhumiditych|wh31ch)?(\d\d?)f?",
    "probe": r"(?:probe|tfch|tempch|wn34ch)(\d\d?)",
    "soil": r"soil(?:temp)?(\d\d?)f?",
    "leaf": r"leaf(?:temp)?(\d\d?)f?",
}
_UNNUMBERED = {
    **dict.fromkeys(("", OUTDOOR, "outside", "main", "outtemp", "tempf"), OUTDOOR),
    **dict.fromkeys((INDOOR, "inside", "intemp", "tempinf"), INDOOR),
}


class Sensor(NamedTuple):
    """A thermometer that `[station] sensor` can choose by `name`, and its present value."""

    name: str
    celsius: float | None
    label: str = ""
    """What the owner or the service calls it, where that is something else."""


def thermometer_name(text: str) -> str:
    """`CH 1`, `1`, `temp1f` and `extraTemp1` all give `ch1`. What is no known spelling stays as it is."""
    plain = re.sub(r"[\s_]", "", text).lower()
    for kind, spelling in _SPELLINGS.items():
        if match := re.fullmatch(spelling, plain):
            return f"{kind}{int(match[1])}"
    return _UNNUMBERED.get(plain, text)


def is_service_id(name: str) -> bool:
    """Whether only the station's own service knows this name. No file has a column for it."""
    return not re.fullmatch(rf"{OUTDOOR}|{INDOOR}|({'|'.join(_SPELLINGS)})\d+", name)


def describe(name: str) -> str:
    """For a sentence: `the main outdoor thermometer` or `thermometer ch1`."""
    special = {OUTDOOR: "the main outdoor thermometer", INDOOR: "the indoor thermometer"}
    return special.get(name, f"thermometer {name}")
