"""Draws the README's screenshot again, from the demo's simulated valley on a March evening.

python docs/screenshot.py
"""

import asyncio
import os
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from microcast.core.home import Home
from microcast.simulation.demo import prepare_demo
from microcast.tui.app import MicrocastApp

EVENING = datetime(2026, 3, 14, 19, 12, tzinfo=UTC)


async def photograph(home: Home) -> str:
    app = MicrocastApp(home, lambda: EVENING, demo=True)
    async with app.run_test(size=(140, 41)) as pilot:
        await app.workers.wait_for_complete()
        await pilot.pause()
        return app.export_screenshot(simplify=True)


def main() -> None:
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as folder:
        home = Home.at(Path(folder))
        prepare_demo(home, None, EVENING)
        Path(__file__).with_suffix(".svg").write_text(asyncio.run(photograph(home)), encoding="utf-8")


if __name__ == "__main__":
    main()
