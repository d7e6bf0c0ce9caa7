"""A screen of the app. It loads its view on a thread, and keeps showing the last one if that fails."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar, cast

from rich.text import Text
from textual import work
from textual.containers import Vertical
from textual.geometry import Size
from textual.widgets import Static

from microcast.core.errors import MicrocastError
from microcast.presentation.charts.palette import Palette
from microcast.presentation.views.source import Source

from .widgets import prose

if TYPE_CHECKING:
    from .app import MicrocastApp

View = TypeVar("View")

_REST = 200
"""New data waits until this many times the last load's processor time has passed, so years of it stay cheap."""


class Pane(Vertical, Generic[View], can_focus=True):
    """Subclasses compose a `.body` and an `.empty`, one of which is shown."""

    TITLE: ClassVar[str]
    HELP: ClassVar[str]
    KEEPS_FOR: ClassVar[timedelta] = timedelta(hours=1)
    """How long the view stays right while nothing is written."""
    load: Callable[..., View]
    """Takes a Source and the selection, and runs on a thread."""

    def __init__(self) -> None:
        super().__init__(id=self.TITLE, classes="-empty")
        self.view: View | None = None
        self.trouble = ""
        self._loaded_from: tuple[Source, object, object] | None = None
        self._rested_at = 0.0
        self._queued = False
        self._window = Size()
        self._one_load_at_a_time = asyncio.Lock()

    @property
    def microcast(self) -> "MicrocastApp":
        return cast("MicrocastApp", self.app)

    @property
    def palette(self) -> Palette:
        return self.microcast.palette

    def selection(self) -> tuple[object, ...]:
        """Whatever the owner has chosen, as further arguments to `load`."""
        return ()

    def show(self, view: View, source: Source) -> None:
        raise NotImplementedError

    def take_focus(self) -> None:
        """The keys go to the part that scrolls, if there is one to be seen."""
        parts = [] if self.has_class("-empty") else list(self.query("VerticalScroll, DataTable"))
        (parts[0] if parts else self).focus(scroll_visible=False)

    def say_empty(self, words: str) -> None:
        """Put `words` in place of the body, or with none, bring the body back."""
        self.set_class(bool(words), "-empty")
        self.query_one(".empty", Static).update(prose(words))
        self.take_focus()

    def put(self, selector: str, text: Text) -> None:
        """Fill a line that takes no room while it has nothing to say."""
        line = self.query_one(selector, Static)
        line.update(text)
        line.display = bool(text)

    def redraw(self) -> None:
        if not self.display:
            return
        self._window = self.app.size
        if self.view is not None and self._loaded_from:
            # The view's own settings, but today's time: ages must go on growing while the database is held.
            self.show(self.view, replace(self._loaded_from[0], now=self.microcast.now()))
        elif self.trouble:
            self.say_empty(self.trouble)

    def on_resize(self) -> None:
        """Another window may suit another layout. A notice that comes or goes changes only this pane's size."""
        if self.app.size != self._window:
            self.redraw()

    def reload_soon(self) -> None:
        """While a load waits for the database, one more may queue behind it, but no more."""
        if not self._queued:
            self._queued = True
            self._reload()

    @work
    async def _reload(self) -> None:
        await self.catch_up()

    async def catch_up(self) -> None:
        """Load the view again if it is out of date."""
        async with self._one_load_at_a_time:
            self._queued = False
            if (source := self.microcast.source()) is None:
                return
            written, selection = source.data_version(), self.selection()
            if not self._is_due(source, written, selection):
                return
            try:
                self.view = await asyncio.to_thread(self._timed_load, source, selection)
                self._loaded_from, self.trouble = (source, written, selection), ""
            except (MicrocastError, OSError) as error:
                self.trouble = str(error)
            if self.is_attached:
                self.redraw()
                self.microcast.show_status()

    def _is_due(self, source: Source, written: object, selection: object) -> bool:
        if self._loaded_from is None:
            return True
        loaded, written_then, selection_then = self._loaded_from
        if (loaded.settings, selection_then) != (source.settings, selection):
            return True
        changed = written != written_then or abs(source.now - loaded.now) >= self.KEEPS_FOR
        return changed and time.monotonic() >= self._rested_at

    def _timed_load(self, source: Source, selection: tuple[object, ...]) -> View:
        began = time.thread_time()
        view = self.load(source, *selection)
        # The first load also pays for imports, so it says little about the next.
        self._rested_at = time.monotonic() + _REST * (time.thread_time() - began) if self._loaded_from else 0
        return view
