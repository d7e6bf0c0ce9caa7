"""The networks that serve, and their forecasts out of sample."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.torch import load_file

from microcast.core.series import ONE_HOUR, Floats, to_stamp, windows
from microcast.core.variables import WINDOW_HOURS
from microcast.forecasting.features.build import Features
from microcast.forecasting.features.inputs import PAST_HOURS, Inputs
from microcast.forecasting.members.lstm import Ensemble
from microcast.forecasting.members.maximus import Maximus, forecast_maximus
from microcast.learning.fitting import predict

PRIOR_FILE = Path(__file__).with_name("pretrained.safetensors")


@dataclass(frozen=True)
class Trained:
    """A network trained for this station."""

    network: Ensemble | Maximus
    until: datetime
    """It has seen no hour after this."""
    record: Floats = field(default_factory=lambda: np.full((1, WINDOW_HOURS), np.nan, np.float32))
    """The corrections that its forerunners made in the hours before `until`. They keep up the member's weight."""

    def corrections(self, inputs: Inputs, features: Features) -> Floats:
        """(issues, 12). Where the network may have seen the outcome, the record stands in, or else NaN."""
        hours = (inputs.issued_at - to_stamp(self.until)) // ONE_HOUR
        corrections = windows(self.record, len(self.record) + hours, 0, 0)[:, 0]
        if (unseen := hours >= 0).any():
            if isinstance(self.network, Maximus):
                corrections[unseen] = (
                    forecast_maximus(self.network, inputs.take(unseen)) - inputs.raw[unseen, PAST_HOURS:]
                )
            else:
                corrections[unseen] = predict(self.network, features.take(unseen).arrays)[..., 0]
        return corrections


Networks = dict[str, Trained]
"""By member: "tuned" and "maximus". The prior needs no training and always serves."""


@cache
def prior() -> Ensemble:
    return Ensemble.from_weights(load_file(PRIOR_FILE))
