"""The error ratio at the real sites in ../shared, with each member's: the tables of docs/method.md.

    python -m benchmarks.accuracy [trento new_york munich]

It takes about five minutes.
"""

import json
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.homes import site_home
from benchmarks.measure import SHARED, print_table
from microcast.config import load_settings
from microcast.core.forecast import MEMBER_LABELS
from microcast.core.series import to_stamp
from microcast.core.times import DAY, utc_now
from microcast.forecasting.backtest import run_backtest
from microcast.forecasting.backtest_scores import score_backtest
from microcast.forecasting.history import load_history
from microcast.store.arrays import EARLIEST

MEMBERS = ("decay", "ridge", "prior", "tuned")
WEEK = 7 * DAY


def rows_for(site: str) -> list[list[object]]:
    about = json.loads((SHARED / "sites" / site / "site.json").read_bytes())
    start = datetime.fromisoformat(about["test_from"]).replace(tzinfo=UTC)
    with tempfile.TemporaryDirectory() as folder:
        home = site_home(Path(folder), site)
        settings = load_settings(home)
        history = load_history(home, settings, EARLIEST, utc_now())
    runs = {"full": list(run_backtest(history, settings, start, about["refit_days"])), "cold": []}
    while to_stamp(start + WEEK) <= history.station.time[-1]:
        fortnight = history.since(to_stamp(start - WEEK)).until(to_stamp(start + WEEK))
        runs["cold"] += run_backtest(fortnight, settings, start, about["refit_days"])
        start += 5 * WEEK

    rows: list[list[object]] = []
    for mode, batches in runs.items():
        scores = score_backtest(batches)
        raw = scores.errors["raw"][-1]
        ratios = {name: f"{errors[-1] / raw:.3f}" for name, errors in scores.errors.items()}
        ours = f"**{ratios['microcast']}** ({1 - scores.gain.high:.2f}-{1 - scores.gain.low:.2f})"
        by_lead = " / ".join(
            f"{ratio:.2f}" for ratio in (scores.errors["microcast"] / scores.errors["raw"])[[0, 5, 11]]
        )
        label = about["name"] + (", one week of history" if mode == "cold" else "")
        members = (ratios.get(member, "") for member in MEMBERS)
        rows.append([label, f"{raw:.2f}", ours, by_lead, f"{scores.coverage:.0%}", *members])
    return rows


if __name__ == "__main__":
    header = ["Site", "Model's MAE", "microcast", "At 1 / 6 / 12 h", "Band held", *map(MEMBER_LABELS.get, MEMBERS)]
    print_table(header, [row for site in sys.argv[1:] or ["trento", "new_york", "munich"] for row in rows_for(site)])
