"""Every range's candidates. Importing this loads torch."""

from functools import partial

from microcast.config.outlook import OutlookSettings
from microcast.outlook import day, weeks, year
from microcast.outlook.cases import Method
from microcast.outlook.networks import cnn_lstm, day_network, picture_network, weeks_network
from microcast.outlook.pictures import WITH_PICTURES, Pictures
from microcast.outlook.stored import Range


def methods_for(name: Range, settings: OutlookSettings, pictures: Pictures | None = None) -> dict[str, Method]:
    candidates: dict[Range, dict[str, Method]] = {
        "day": {
            "climatology": day.climatology,
            "persistence": day.persistence,
            "ridge": day.regression,
            "MLP": partial(day_network, "MLP", settings.day_mlp),
            "LSTM": partial(day_network, "LSTM", settings.day_lstm),
            "CNN": partial(day_network, "CNN", settings.day_cnn),
        },
        "weeks": {
            "climatology": weeks.climatology,
            "persistence": weeks.persistence,
            "ridge": weeks.regression,
            "ANN": partial(weeks_network, "ANN", settings.weeks_ann),
            "RNN": partial(weeks_network, "RNN", settings.weeks_rnn),
            "LSTM": partial(weeks_network, "LSTM", settings.weeks_lstm),
        },
        "year": {
            "climatology": year.climatology,
            "persistence": year.persistence,
            "ARIMA": partial(year.arima, settings.year_arima),
            "CNN-LSTM": partial(cnn_lstm, settings.year_cnn_lstm),
        },
    }
    if pictures:
        candidates["day"][WITH_PICTURES] = partial(picture_network, settings.day_cnn, pictures.pixels)
    return candidates[name]
