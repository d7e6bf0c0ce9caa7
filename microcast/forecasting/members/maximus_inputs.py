"""What Maximus reads. Nothing here needs torch."""

import numpy as np

from microcast.config.forecast import MaximusSettings
from microcast.core.series import Floats
from microcast.core.variables import MODEL_VARIABLES, STAND_INS, TEMPERATURE, WINDOW_HOURS
from microcast.forecasting.features.inputs import PAST, PAST_HOURS, Inputs

FEATURES_BY_GENERATION = {1: 6, 2: 9, 3: 11, 4: 21}


def maximus_windows(settings: MaximusSettings, inputs: Inputs) -> Floats:
    """(issues, window, features): the station's five up to now, and the reference model's others up to lead 12."""
    columns = []
    for name in MODEL_VARIABLES[: FEATURES_BY_GENERATION[settings.generation]]:
        values = inputs.reference(name)[:, : PAST_HOURS + WINDOW_HOURS]
        if name in STAND_INS:
            values = _measured(inputs, STAND_INS[name], values[PAST])
        columns.append(values[:, -settings.window :])
    return np.stack(columns, axis=-1)


def _measured(inputs: Inputs, name: str, modelled: Floats) -> Floats:
    """The station's readings, or the model's values for the hours that have none."""
    measured = inputs.measured(TEMPERATURE) if name == "temperature" else inputs.station(name)
    if name == "pressure":
        # A console may report it at its own height or at sea level, so only changes carry over from the reanalysis.
        measured, modelled = measured - measured[:, -1:], modelled - modelled[:, -1:]
    return np.where(np.isnan(measured), modelled, measured)
