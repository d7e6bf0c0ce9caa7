"""Telling the owner why a source gives no temperature, and which thermometers it has instead."""

from collections.abc import Callable

from microcast.core.errors import ServiceError
from microcast.core.readings.quality import POSSIBLE
from microcast.core.text import number
from microcast.core.thermometers import INDOOR, Sensor, describe
from microcast.core.units import from_metric_factors


def in_both_units(celsius: float) -> str:
    """For the time before the owner has chosen a unit, and for comparing with a console that may show either."""
    scale, offset = from_metric_factors("temperature", "°F")
    return f"{number(celsius, 1)} °C ({number(celsius * scale + offset, 1)} °F)"


def with_value(sensor: Sensor) -> str:
    name = f"{sensor.name} ({sensor.label})" if sensor.label else sensor.name
    return f"{name}, silent" if sensor.celsius is None else f"{name} at {in_both_units(sensor.celsius)}"


def is_possible(celsius: float | None) -> bool:
    lowest, highest = POSSIBLE["temperature"]
    return celsius is not None and lowest <= celsius <= highest


def temperature_fault(
    origin: str, thermometer: str, celsius: float | None, sensors: Callable[[], list[Sensor]]
) -> ServiceError | None:
    """`sensors` may make a request, so it is called only when the temperature is missing."""
    if is_possible(celsius):
        return None
    batteries = "the sensor's batteries and its connection to the console"
    if celsius is not None:
        cause = f"{origin} has {in_both_units(celsius)} for {describe(thermometer)}, which no air has."
        return ServiceError(cause, f"Consoles send such numbers for a sensor that they have lost. Check {batteries}.")
    cause = f"{origin} has no recent temperature from {describe(thermometer)}."
    if others := [each for each in sensors() if each.name not in (thermometer, INDOOR) and is_possible(each.celsius)]:
        return ServiceError(
            f"{cause} It has {'; '.join(map(with_value, others))}.",
            f'To read one of those, run `microcast init`, or set [station] sensor = "{others[0].name}" or the like.',
        )
    return ServiceError(cause, f"Check {batteries}, and [station] device and sensor.")
