"""SIGKILL for the real daemon at random moments while it polls, receives pushes, migrates, trains, folds its log
into the database and backs up.

After each kill the database must open and read in full, every acknowledged upload must be in it once, no reading or
forecast may be gone, every backup must restore, no child may live on, and the tuned LSTM must load.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measure import microcast, print_table
from microcast.core.home import Home
from tests.support.kills import PHASES, Campaign
from tests.support.services import FakeLicor, FakeOpenMeteo


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, FakeOpenMeteo() as meteo, FakeLicor() as licor:
        home = Home.at(Path(folder))
        campaign = Campaign(home, meteo, licor, options.seed)
        # So that kills fall on every part of a training, its last writes too.
        campaign.training_seconds = 1.1 * microcast(home.data, "train").seconds
        phases = [PHASES[number % len(PHASES)] for number in range(options.kills)]
        for phase in phases:
            campaign.kill_while(phase)
        print_table(
            ["While", "Kills", "In the middle of that work"],
            [(phase, kills, campaign.cut_short[phase]) for phase, kills in Counter(phases).items()],
        )
        print(f"\nAll checks passed. Each of {len(campaign.acknowledged):,} acknowledged readings is stored once.")


if __name__ == "__main__":
    main()
