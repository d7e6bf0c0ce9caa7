"""The colours of everything drawn in a terminal."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Palette:
    """Rich styles. The defaults suit a terminal whose background is unknown."""

    station: str = "default"
    microcast: str = "cyan"
    model: str = "yellow"
    muted: str = "dim"
    frost: str = "blue"
    good: str = "green"
    warning: str = "yellow"
    bad: str = "red"
    band: str = ""
    """A background colour, as are the next two. Without them, characters do the shading."""
    night: str = ""
    background: str = ""


TERMINAL = Palette()
