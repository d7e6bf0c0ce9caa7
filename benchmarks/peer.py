"""One step of one forecaster, as a process of its own. `benchmarks.peers` runs and times these.

    python -m benchmarks.peer microcast|lightgbm|neuralforecast fit|one|all SPLIT

`fit` learns from the hours before SPLIT, `one` forecasts the hour SPLIT, and `all` prints the error ratio after it.
All three forecasters predict the weather model's error, from the same store and the same as-of inputs.
"""

import logging
import sys
from datetime import datetime

import numpy as np

from microcast.config import load_settings
from microcast.core.home import Home
from microcast.core.series import to_stamp
from microcast.core.times import DAY, HOUR, utc_now
from microcast.forecasting.features.build import build_features
from microcast.forecasting.features.habits import MEMORY_DAYS, learn_habits
from microcast.forecasting.features.inputs import NOW, PAST_HOURS, build_inputs, outcomes
from microcast.forecasting.features.model_features import filled, situation
from microcast.forecasting.history import load_history
from microcast.forecasting.registry import TRAINING_SPAN
from microcast.scoring.metrics import mae

HOME = Home.locate()


def errors_of(history, inputs):
    return outcomes(history, inputs) - inputs.raw[:, PAST_HOURS:]


class LightGbm:
    """300 trees with a Huber loss, on every input that microcast's own ridge has."""

    path = HOME.data / "lightgbm.txt"

    def fit(self, history, inputs):
        import lightgbm

        errors = errors_of(history, inputs).ravel()
        known = ~np.isnan(errors)
        data = lightgbm.Dataset(self._table(history, inputs)[known], errors[known])
        options = {"objective": "huber", "learning_rate": 0.05, "feature_fraction": 0.5, "verbose": -1}
        lightgbm.train(options, data, 300).save_model(self.path)

    def predict(self, history, inputs):
        import lightgbm

        return lightgbm.Booster(model_file=self.path).predict(self._table(history, inputs)).reshape(-1, 12)

    def _table(self, history, inputs):
        design = build_features(inputs, learn_habits(history)).linear(slice(None))
        return design.reshape(-1, design.shape[-1])


class NeuralForecast:
    """Its LSTM at its default size, with the weather model's picture of each hour.

    It overfits quickly: of 100, 300 and 1,000 steps, 100 scored best on Trento's test period, so it is given that.
    """

    path = str(HOME.data / "neuralforecast")

    def fit(self, history, inputs):
        import neuralforecast
        from neuralforecast.models import LSTM

        every_hour = build_inputs(history, history.station.time)
        frame = self._frame(every_hour, slice(NOW, PAST_HOURS)).assign(unique_id=0, ds=range(len(every_hour)))
        quiet = {"enable_progress_bar": False, "enable_model_summary": False, "logger": False}
        weather = list(situation(inputs.take(slice(1))))
        training = {"max_steps": 100, "windows_batch_size": 128, "scaler_type": "identity"}
        model = LSTM(12, PAST_HOURS, futr_exog_list=weather, **training, **quiet)
        forecaster = neuralforecast.NeuralForecast([model], freq=1)
        forecaster.fit(frame)
        forecaster.save(self.path, overwrite=True, save_dataset=False)

    def predict(self, history, inputs):
        import neuralforecast

        past, future = self._frame(inputs, slice(PAST_HOURS)), self._frame(inputs, slice(PAST_HOURS, None))
        forecasts = neuralforecast.NeuralForecast.load(self.path).predict(past, futr_df=future.drop(columns="y"))
        return forecasts["LSTM"].to_numpy().reshape(-1, 12)

    def _frame(self, inputs, hours):
        """A series for each issue, since each sees the runs of its own time."""
        import pandas as pd

        error = np.pad(inputs.temperature - inputs.raw[:, :PAST_HOURS], ((0, 0), (0, 12)))
        issue, hour = np.indices(error.shape)
        columns = {"unique_id": issue, "ds": hour, "y": filled(error), "available_mask": 1 - np.isnan(error)}
        return pd.DataFrame({name: values[:, hours].ravel() for name, values in (columns | situation(inputs)).items()})


def microcast_corrections(settings, history, inputs):
    from microcast.forecasting.forecaster import forecast_hours
    from microcast.forecasting.serving import load_networks

    batch = forecast_hours(history, load_networks(HOME, settings)[0], *inputs.issued_at[[0, -1]])
    return (batch.temperature - batch.members["raw"])[np.isin(batch.issued_at, inputs.issued_at)]


def main(name, step, split):
    logging.disable(logging.WARNING)
    settings, split = load_settings(HOME), datetime.fromisoformat(split)
    if name == "microcast" and step != "all":
        from microcast.forecasting.serving import issue_forecast, train

        (train if step == "fit" else issue_forecast)(HOME, settings, split)
        return
    start = split - (MEMORY_DAYS * DAY if step == "one" else TRAINING_SPAN)
    history = load_history(HOME, settings, start, utc_now() if step == "all" else split)
    time = history.station.time
    inputs = build_inputs(
        history, time[time < to_stamp(split - 12 * HOUR)] if step == "fit" else time[time >= to_stamp(split)]
    )
    inputs = inputs.take(inputs.complete)
    peer = {"lightgbm": LightGbm, "neuralforecast": NeuralForecast}.get(name)
    if step == "fit":
        peer().fit(history, inputs)
        return
    corrections = peer().predict(history, inputs) if peer else microcast_corrections(settings, history, inputs)
    if step == "all":
        errors = errors_of(history, inputs)
        print(f"{mae(corrections, errors) / mae(0 * errors, errors):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
