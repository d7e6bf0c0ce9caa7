"""`microcast train` on one year and on ten, and Maximus as published on the same year.

python -m benchmarks.training
"""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.homes import cached_home
from benchmarks.measure import measure, microcast, print_table

# Maximus alone, with the paper's best settings, so that its time does not include the default's.
MAXIMUS = """
from microcast.config import load_settings
from microcast.forecasting.history import load_history
from microcast.forecasting.members.maximus import train_maximus
from microcast.core.home import Home
from microcast.core.times import DAY, utc_now

settings = load_settings(Home.locate())
train_maximus(settings.maximus, load_history(Home.locate(), settings, utc_now() - 365 * DAY, utc_now()), None)
"""


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for days in (365, 3650):
            home = shutil.copytree(cached_home(days).data, Path(folder, str(days)))
            rows.append([f"The default, {days:,} days stored", microcast(home, "train")])
        rows.append(["Maximus as published, 365 days", measure([sys.executable, "-c", MAXIMUS], Path(folder, "365"))])
    print_table(["Training", "Whole process"], rows)


if __name__ == "__main__":
    main()
