import asyncio
import shutil
from contextlib import asynccontextmanager

import pytest

from microcast.core.home import Home
from microcast.tui.app import MicrocastApp
from tests.support.garden import NOW, plant


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    home = Home.at(tmp_path_factory.mktemp("garden"))
    plant(home)
    return home


@pytest.fixture
def garden(planted, home, settings):
    """A configured home with 16 days of readings and live forecasts up to NOW."""
    shutil.copy(planted.database, home.database)
    return home


class Owner:
    """Someone at the keyboard, who waits for each screen to finish."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def settle(self):
        await self.pilot.pause(0)
        await self.app.workers.wait_for_complete()
        for _ in range(3):
            await self.pilot.pause(0)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()
        return self.screen

    async def click(self, words):
        row, line = next((row, line) for row, line in enumerate(self.screen.splitlines()) if words in line)
        await self.pilot.click(offset=(line.index(words) + 1, row))
        await self.settle()
        return self.screen

    async def look(self):
        """What the app does by itself every two seconds."""
        self.app.check_for_changes()
        await self.settle()
        return self.screen

    @property
    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())


@pytest.fixture
def use_app(home, monkeypatch):
    """Decorates `async def _(owner)`, and runs it at once."""
    monkeypatch.delenv("NO_COLOR", raising=False)

    @asynccontextmanager
    async def opened(home, size, now, demo):
        app = MicrocastApp(home, now, demo=demo)
        app.animation_level = "none"  # Only finished screens are looked at.
        async with app.run_test(size=size) as pilot:
            owner = Owner(pilot)
            await owner.settle()
            yield owner

    def use(size=(80, 24), now=lambda: NOW, *, demo=False, home=home):
        async def session(script):
            async with opened(home, size, now, demo) as owner:
                await script(owner)

        return lambda script: asyncio.run(session(script))

    return use
