import subprocess
import sys

import pytest

from microcast.core.units import from_metric_factors, to_metric


@pytest.mark.parametrize(
    ("variable", "unit"), [("temperature", "°F"), ("pressure", "inHg"), ("wind_speed", "mph"), ("rain", "in")]
)
def test_display_factors_undo_the_conversion(variable, unit):
    scale, offset = from_metric_factors(variable, unit)
    for value in (-40, 0, 29.92, 1000):
        assert to_metric(variable, unit, value) * scale + offset == pytest.approx(value, abs=1e-8)


def test_fahrenheit_is_exact():
    assert from_metric_factors("temperature", "°F") == (1.8, 32)


def test_units_load_no_numpy():
    script = "import sys, microcast.core.units; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
