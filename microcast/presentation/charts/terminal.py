"""A plot drawn in braille dots, as a Rich renderable. It reads without colour too."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from microcast.presentation.charts.palette import TERMINAL, Palette
from microcast.presentation.charts.plot import Line, Plot, ShadedBand

_BLANK_BRAILLE = 0x2800
_DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
_ROWS_BELOW = 3  # The axis, its labels and the legend.
_COLUMNS_PER_TICK = 7
_COLUMNS_FOR_WHOLE_LABELS = 70


@dataclass(frozen=True)
class Chart:
    """As wide as the room it is given. `height` includes the axis and the legend."""

    plot: Plot
    height: int = 16
    palette: Palette = TERMINAL

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        plot, muted = self.plot, Style.parse(self.palette.muted)
        rows = max(self.height - _ROWS_BELOW, 2)
        low, high, labels = _fit_rows(*plot.value_range(), rows)
        margin = max(map(len, [plot.unit, *labels.values()])) + 1
        right = max((len(label.text) + 1 for label in plot.labels), default=0)
        canvas = _Canvas(plot, self.palette, max(options.max_width - margin - 1 - right, 2), rows, low, high)
        names = {canvas.dot_row(label.value) // 4: f" {label.text}" for label in plot.labels}
        for row, segments in enumerate(canvas.draw()):
            yield Segment(f"{labels[row]} ┤".rjust(margin + 1) if row in labels else "│".rjust(margin + 1), muted)
            yield from segments
            yield Segment(names.get(row, ""), Style.parse(self.palette.microcast))
            yield Segment.line()
        axis, times = canvas.time_axis(margin + 1)
        yield Segment(f"{plot.unit} └".rjust(margin + 1) + f"{axis}\n{times}\n", muted)
        entries = list(self._legend(brief=options.max_width < _COLUMNS_FOR_WHOLE_LABELS))
        while len(entries) > 1 and len(Text("  ").join(entries)) > options.max_width:
            entries.pop()
        legend = Text("  ").join(entries)
        yield Text(" " * min(margin + 1, options.max_width - len(legend))) + legend

    def _legend(self, *, brief: bool) -> Iterator[Text]:
        palette = self.palette
        for line in reversed(self.plot.lines):
            sample = "⠂⠂" if line.role == "model" else "⠒⠐" if line.dashed else "⠒⠒"
            yield Text(f"{sample} {line.label}", getattr(palette, line.role))
        if self.plot.band:
            swatch = ("██", palette.band) if palette.band else ("░░", palette.muted)
            label = self.plot.band.label.partition(" (")[0] if brief else self.plot.band.label
            yield Text.assemble(swatch, (f" {label}", palette.muted))
        if self.plot.nights:
            yield Text("━━ night", palette.muted)


def _fit_rows(low: float, high: float, rows: int) -> tuple[float, float, dict[int, str]]:
    """The tightest range whose round values fall on the middles of evenly spaced rows, and those rows' labels."""
    power = math.floor(math.log10((high - low) / rows))
    steps = [factor * 10.0**exponent for exponent in (power, power + 1, power + 2) for factor in (1, 2, 5)]
    scales = sorted(
        (step / spacing, spacing, step) for step in steps for spacing in range(2, max(min(rows // 3, 6), 2) + 1)
    )
    per_row, spacing, step = next(scale for scale in scales if round(high / scale[0]) - round(low / scale[0]) < rows)
    bottom, top = round(low / per_row), round(high / per_row)
    # Spare rows are shared, but rain and sunshine get no axis below zero.
    spare = rows - (top - bottom + 1)
    top += spare - (min(spare // 2, bottom) if low >= 0 else spare // 2)
    digits = max(0, -math.floor(math.log10(step)))
    labels = {row: f"{(top - row) * per_row:z.{digits}f}" for row in range(rows) if (top - row) % spacing == 0}
    return (top - rows + 0.5) * per_row, (top + 0.5) * per_row, labels


class _Canvas:
    """Cells of 2 by 4 dots. A cell has one character, one colour and one background."""

    def __init__(self, plot: Plot, palette: Palette, columns: int, rows: int, low: float, high: float) -> None:
        self.plot, self.palette, self.columns, self.rows, self.low, self.high = plot, palette, columns, rows, low, high
        self.marks: dict[tuple[int, int], tuple[str, str]] = {}
        self.shades: dict[tuple[int, int], str] = {}
        spans = [(self.column(plot.across(dusk)), self.column(plot.across(dawn))) for dusk, dawn in plot.nights]
        self.night = {column for first, last in spans for column in range(first, last + 1)}

    def dot_column(self, across: float) -> int:
        return round(across * (2 * self.columns - 1))

    def column(self, across: float) -> int:
        return self.dot_column(across) // 2

    def dot_row(self, value: float) -> int:
        return min(max(int((self.high - value) / (self.high - self.low) * 4 * self.rows), 0), 4 * self.rows - 1)

    def draw(self) -> Iterator[list[Segment]]:
        plot, palette = self.plot, self.palette
        if plot.band:
            self._shade(plot.band)
        if plot.freezing is not None and self.low <= plot.freezing <= self.high:
            row = self.dot_row(plot.freezing) // 4
            self.marks |= {(row, column): ("╌", palette.frost) for column in range(self.columns)}
        if plot.now and 0 <= plot.across(plot.now) <= 1:
            column = self.column(plot.across(plot.now))
            self.marks |= {(row, column): ("┊", palette.muted) for row in range(self.rows)}
        for line in plot.lines:
            self._trace(line)
        for row in range(self.rows):
            cells = (self._cell(row, column) for column in range(self.columns))
            yield [
                Segment("".join(character for character, _ in run), Style.parse(style))
                for style, run in groupby(cells, lambda cell: cell[1])
            ]

    def time_axis(self, indent: int) -> tuple[str, str]:
        """The axis, heavy at night, and the line of labels under it."""
        axis = ["━" if column in self.night else "─" for column in range(self.columns)]
        labels = " " * (indent + self.columns)
        now = [(self.plot.across(self.plot.now), "now")] if self.plot.now else []
        for across, label in now + self.plot.time_ticks(self.columns // _COLUMNS_PER_TICK):
            column = self.column(across)
            left = min(indent + column - len(label) // 2, len(labels) - len(label))
            if 0 <= across <= 1 and labels[max(left - 1, 0) : left + len(label) + 1].isspace():
                axis[column] = "┯" if column in self.night else "┬"
                labels = labels[:left] + label + labels[left + len(label) :]
        return "".join(axis), labels

    def _cell(self, row: int, column: int) -> tuple[str, str]:
        character, style = self.marks.get((row, column), (" ", ""))
        background = self.shades.get((row, column)) or (self.palette.night if column in self.night else "")
        return character, f"{style} on {background}" if background else style

    def _shade(self, band: ShadedBand) -> None:
        for stretch in self.plot.stretches(band.times, band.low, band.high):
            lows = self._join([(across, low) for across, low, _ in stretch])
            highs = self._join([(across, high) for across, _, high in stretch])
            bottoms = {x // 2: y for x, y in sorted(lows, key=lambda dot: dot[1])}
            tops = {x // 2: y for x, y in sorted(highs, key=lambda dot: -dot[1])}
            for column, top in tops.items():
                for row in range(top // 4, bottoms[column] // 4 + 1):
                    if not self.palette.band:
                        self.marks[row, column] = ("░", self.palette.muted)
                    elif top >= 4 * row + 2:
                        self.marks[row, column] = ("▄", self.palette.band)
                    elif bottoms[column] < 4 * row + 2:
                        self.marks[row, column] = ("▀", self.palette.band)
                    else:
                        self.shades[row, column] = self.palette.band

    def _trace(self, line: Line) -> None:
        bits: dict[tuple[int, int], int] = {}
        period, drawn = (2, 1) if line.role == "model" else (5, 3) if line.dashed else (1, 1)
        for stretch in self.plot.stretches(line.times, line.values):
            for n, (x, y) in enumerate(dict.fromkeys(self._join(stretch))):
                if n % period < drawn:
                    bits[y // 4, x // 2] = bits.get((y // 4, x // 2), 0) | _DOT_BITS[y % 4][x % 2]
        style = getattr(self.palette, line.role)
        self.marks |= {cell: (chr(_BLANK_BRAILLE + dots), style) for cell, dots in bits.items()}

    def _join(self, points: Sequence[tuple[float, ...]]) -> Iterator[tuple[int, int]]:
        """The dots on straight lines from each (across, value) to the next."""
        dots = [(self.dot_column(across), self.dot_row(value)) for across, value in points]
        yield dots[0]
        for (x0, y0), (x1, y1) in pairwise(dots):
            steps = max(abs(x1 - x0), abs(y1 - y0))
            for n in range(1, steps + 1):
                yield math.floor(x0 + (x1 - x0) * n / steps + 0.5), math.floor(y0 + (y1 - y0) * n / steps + 0.5)
