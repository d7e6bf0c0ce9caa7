"""Draws the README's screenshot again, from the demo's simulated valley before a frosty night.

python docs/screenshot.py
"""

import asyncio
import os
import tempfile
from datetime import datetime
from pathlib import Path

from microcast.core.home import Home
from microcast.simulation.demo import prepare_demo
from microcast.tui.app import MicrocastApp


async def photograph(home: Home, now: datetime) -> str:
    app = MicrocastApp(home, lambda: now, demo=True)
    async with app.run_test(size=(140, 44)) as pilot:
        await app.workers.wait_for_complete()
        await pilot.pause()
        return app.export_screenshot(simplify=True)


def main() -> None:
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as folder:
        home = Home.at(Path(folder))
        now = prepare_demo(home, None).issued_at
        Path(__file__).with_suffix(".svg").write_text(asyncio.run(photograph(home, now)), encoding="utf-8")


if __name__ == "__main__":
    main()
