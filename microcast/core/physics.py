"""Where the sun stands, for whole arrays of times at once."""

import numpy as np

from microcast.core.series import Floats, Stamps

_J2000 = np.datetime64("2000-01-01T12:00:00")


def solar_angles(times: Stamps, longitude: float) -> tuple[Floats, Floats]:
    """The sun's hour angle (0 at solar noon) and declination, in radians, to about 0.01°.

    These are the Astronomical Almanac's low-precision formulas.
    """
    days = (times - _J2000) / np.timedelta64(1, "D")
    anomaly = np.radians(357.528 + 0.9856003 * days)
    ecliptic = np.radians(280.460 + 0.9856474 * days + 1.915 * np.sin(anomaly) + 0.020 * np.sin(2 * anomaly))
    tilt = np.radians(23.436)
    right_ascension = np.arctan2(np.cos(tilt) * np.sin(ecliptic), np.cos(ecliptic))
    sidereal = np.radians(280.46062 + 360.98564737 * days + longitude)
    return (sidereal - right_ascension + np.pi) % (2 * np.pi) - np.pi, np.arcsin(np.sin(tilt) * np.sin(ecliptic))


def sun_height(times: Stamps, latitude: float, longitude: float) -> Floats:
    """The sine of the sun's elevation: negative at night."""
    hour_angle, declination = solar_angles(times, longitude)
    north = np.radians(latitude)
    height: Floats = np.sin(north) * np.sin(declination) + np.cos(north) * np.cos(declination) * np.cos(hour_angle)
    return height
