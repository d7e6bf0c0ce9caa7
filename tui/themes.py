"""The app's two themes, and the chart colours that go with any theme."""

from dataclasses import replace

from textual.color import Color
from textual.theme import Theme

from microcast.presentation.charts.palette import TERMINAL, Palette

DARK = Theme(
    "microcast-dark",
    primary="#4fd6e8",
    warning="#e8c55f",
    foreground="#e3e9f2",
    background="#11161f",
    surface="#171e2a",
    panel="#202939",
)
LIGHT = Theme(
    "microcast-light",
    primary="#00798c",
    warning="#8a6100",
    foreground="#1b2430",
    background="#fbfcfd",
    surface="#f0f3f7",
    panel="#e1e7ee",
    dark=False,
)

# Cyan against orange, and blue against red, can be told apart with the common kinds of colour blindness.
_ON_DARK = Palette("#e3e9f2", "#4fd6e8", "#f2a65a", "#8b98ad", "#7aa2f7", "#6fd08c", "#e8c55f", "#f7767e")
_ON_LIGHT = Palette("#1b2430", "#00798c", "#b05c00", "#5b6675", "#3b6fd4", "#1d7a3e", "#8a6100", "#c0322b")


def palette_on(background: Color, *, no_color: bool) -> Palette:
    if no_color:
        return Palette("", "", "", "dim", "", "", "bold", "bold")
    if background.ansi is not None:
        return TERMINAL
    palette = _ON_DARK if background.brightness < 0.5 else _ON_LIGHT
    return replace(
        palette,
        background=background.hex6,
        band=mix(background.hex6, palette.microcast, 0.2),
        night=mix(background.hex6, palette.frost, 0.08),
    )


def mix(background: str, colour: str, share: float) -> str:
    return Color.parse(background).blend(Color.parse(colour), share).hex6
