"""The app's frame: the title bar, the screens, and keeping them up to date."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Literal

from rich.table import Table
from rich.text import Text
from textual import on, work
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import ContentSwitcher, Footer, Static

from microcast.config import Settings, load_settings
from microcast.core.errors import MicrocastError
from microcast.core.home import Home
from microcast.core.job_health import Health, read_health
from microcast.core.times import utc_now
from microcast.presentation.formatting import Clock
from microcast.presentation.views.context import ViewContext, last_written

from .pane import TALL_ROWS, WIDE_COLUMNS, Pane, Session
from .panes.now import NowPane
from .themes import DARK, LIGHT, palette_on
from .widgets import HelpScreen, OptionRow, notices, prose

_TITLES = ("Now", "Scorecards", "Microclimate", "History", "Outlook", "Health", "Seasons", "Nights")
"""Each has a module in `panes` with its name, which holds its pane."""
_POLL_SECONDS = 2


class MicrocastApp(App[None]):
    """`demo` says that no daemon is meant to run, and `page` is the demo's page for a phone."""

    TITLE = "microcast"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE_COLUMNS, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-low"), (TALL_ROWS, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(n), f"go('{title}')", title, show=False) for n, title in enumerate(_TITLES, 1)),
        Binding("tab", "step(1)", "Next screen", show=False, priority=True),
        Binding("shift+tab", "step(-1)", "Previous screen", show=False, priority=True),
        Binding("u", "units", "Units", tooltip="Metric or imperial"),
        Binding("t", "toggle_dark", "Theme", tooltip="Light or dark", show=False),
        Binding("question_mark", "help", "Help", tooltip="This help"),
        Binding("q", "quit", "Quit"),
    ]

    def __init__(
        self, home: Home, now: Callable[[], datetime] = utc_now, *, demo: bool = False, page: Path | None = None
    ) -> None:
        super().__init__()
        self.home, self.session = home, Session(now, demo, self.context)
        self.session.page_hint = f"To see the page for a phone, open {page.as_uri()} in a browser." if page else ""
        self.panes: dict[str, Pane[Any]] = {"Now": NowPane(self.session)}
        self.pane: Pane[Any] = self.panes["Now"]
        self._tabs = OptionRow(_TITLES, "Now", numbered=True, id="tabs")
        self._frame = {name: Static(id=name) for name in ("title", "trouble", "setup", "credit")}
        self._units: Literal["metric", "imperial"] | None = None
        self._config_written = self._status = object()
        self._settings: Settings | None = None
        self._health, self._config_fault = Health(), ""
        self._one_mount_at_a_time = asyncio.Lock()
        self._read_files()
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = (LIGHT if self._settings and self._settings.display.theme == "light" else DARK).name

    def compose(self) -> ComposeResult:
        yield from (self._frame["title"], self._tabs, self._frame["trouble"], self._frame["setup"])
        yield ContentSwitcher(self.pane, initial="Now")
        yield self._frame["credit"]
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._recolour()
        self.theme_changed_signal.subscribe(self, lambda _: self.call_after_refresh(self._recolour))
        self.pane.take_focus()
        self._load_all()
        if self.session.page_hint:
            self.notify("Keys 1 to 8 change the screen. Health (6) says where the page for a phone is.", timeout=8)
        self.set_interval(_POLL_SECONDS, self.check_for_changes)

    @work
    async def _load_all(self) -> None:
        """Load the first screen and then the others, so that they are ready before they are asked for."""
        for title in _TITLES:
            await (await self._pane_called(title)).load_if_due()
            await self.pane.wait_for_refresh()

    async def _pane_called(self, title: str) -> Pane[Any]:
        """A pane is imported and mounted when it is first needed, so that the first screen waits for no other."""
        async with self._one_mount_at_a_time:
            if title not in self.panes:
                pane = getattr(import_module(f".panes.{title.lower()}", __package__), f"{title}Pane")(self.session)
                await self.screen_stack[0].query_one(ContentSwitcher).add_content(pane)
                self.panes[title] = pane
        return self.panes[title]

    def context(self) -> ViewContext | None:
        if (settings := self._settings) and self._units:
            display = settings.display.model_copy(update={"units": self._units})
            settings = settings.model_copy(update={"display": display})
        return ViewContext(self.home, settings, self.session.now()) if settings else None

    def check_for_changes(self) -> None:
        """Notice whatever has changed. It costs next to nothing when nothing has."""
        self._read_files()
        self.show_status()
        self.pane.reload_soon()

    def _read_files(self) -> None:
        with suppress(OSError):
            self._health = read_health(self.home)
        if (written := last_written(self.home.config)) != self._config_written:
            self._config_written = written
            try:
                self._settings, self._config_fault = load_settings(self.home), ""
            except (MicrocastError, OSError) as error:
                self._config_fault = str(error)

    @on(Pane.Loaded)
    def show_status(self) -> None:
        settings, palette = self._settings, self.session.palette
        failing = any(job.keeps_failing for job in self._health.jobs.values())
        if self.session.demo:
            state = Text("demo", palette.microcast)
        elif not self._health.running:
            state = Text("○ daemon stopped", palette.warning)
        else:
            state = Text("! a job fails: see Health", palette.bad) if failing else Text("● running", palette.good)
        time = Clock.of(settings).moment(self.session.now()) if settings else ""
        stopped = (
            "" if self.session.demo or self._health.running else "Nothing is updated. Run `microcast daemon start`."
        )
        trouble = "" if self.pane.view is None else self.pane.trouble
        troubles = list(filter(None, [self._config_fault, trouble or stopped]))
        credit = self.pane.credit(settings) if settings else ""
        if (status := (settings, palette, state, time, troubles, credit)) == self._status:
            return
        self._status = status

        name = settings.site.name if settings else ""
        simulated = " (simulated)" if settings and settings.site.simulated and "simulated" not in name.lower() else ""
        title = Table.grid(expand=True, padding=(0, 1))
        title.add_column(ratio=1, no_wrap=True)
        title.add_row(
            Text.assemble(("microcast  ", f"bold {palette.microcast}"), (name, "bold")),
            Text.assemble(simulated and f"{simulated}  ", state, f"  {time}"),
        )
        self._frame["title"].update(title)
        self._frame["trouble"].update(notices(troubles, palette))
        self._frame["trouble"].display = bool(settings and troubles)
        self._frame["setup"].update(prose(f"{self._config_fault}\n\nTo look around first, run `microcast demo`."))
        self._frame["credit"].update(Text(credit))
        self.screen_stack[0].set_class(not settings, "-unconfigured")

    def _recolour(self) -> None:
        self.session.palette = palette_on(self.screen_stack[0].styles.background, no_color=self.no_color)
        self.show_status()
        self.pane.redraw()

    @on(OptionRow.Changed, "#tabs")
    async def _switch(self) -> None:
        self.pane = await self._pane_called(self._tabs.chosen)
        self.screen_stack[0].query_one(ContentSwitcher).current = self.pane.TITLE
        self.pane.redraw()
        self.pane.take_focus()
        self.check_for_changes()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Tab does not change the screen while a dialog is open."""
        return action != "step" or len(self.screen_stack) == 1

    def action_go(self, title: str) -> None:
        self._tabs.chosen = title

    def action_step(self, steps: int) -> None:
        self._tabs.step(steps)

    def action_units(self) -> None:
        if context := self.context():
            self._units = "imperial" if context.settings.display.units == "metric" else "metric"
            self.pane.reload_soon()

    def action_toggle_dark(self) -> None:
        self.theme = (LIGHT if self.current_theme.dark else DARK).name

    def action_help(self) -> None:
        bindings = [active.binding for active in self.screen.active_bindings.values()]
        keys = [
            (self.get_key_display(binding), binding.tooltip or binding.description)
            for binding in bindings
            if binding.show or binding.action == "toggle_dark"
        ]
        keys += [(f"1-{len(_TITLES)}, tab", "Change screen"), ("ctrl+p", "Search all commands")]
        self.push_screen(HelpScreen(self.pane.TITLE, self.pane.HELP, keys))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for title in _TITLES:
            yield SystemCommand(title, f"Go to the {title} screen", partial(self.action_go, title))
        yield SystemCommand("Units", "Switch between metric and imperial", self.action_units)
        yield from (command for command in super().get_system_commands(screen) if command.title != "Maximize")
