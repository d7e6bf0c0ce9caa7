"""Home Assistant's recorder. It keeps changes of state, which are sampled here every five minutes."""

from datetime import datetime
from typing import Any

import numpy as np

from microcast.core.series import Series, to_stamp
from microcast.core.times import HOUR, iso
from microcast.ingest.stations.cloud import Cloud, bearer
from microcast.ingest.stations.fields import as_list, from_iso, last_known, metric, number
from microcast.ingest.stations.station import Device

STEP_SECONDS = 300
LONGEST_STEADY = 3 * HOUR
"""A dead sensor keeps its last state, so a temperature that has not changed for longer counts as missing."""


class HomeAssistant(Cloud):
    """The recorder keeps ten days unless its owner has changed that, so no limit is assumed."""

    names_show_values = True

    def _between(self, start: datetime, end: datetime) -> Series:
        entities = {key.removesuffix("_entity"): name for key, name in self.config if key.endswith("_entity") and name}
        entities["temperature"] = self.device
        # The first state of a reply is stamped with the start of the request, however old it is.
        since = start - LONGEST_STEADY - HOUR
        query = {"filter_entity_id": ",".join(entities.values()), "end_time": iso(end)}
        histories = as_list(self.get(f"/api/history/period/{iso(since)}", query, bearer(self.key)))
        states = {history[0]["entity_id"]: history for history in map(as_list, histories) if history}
        times = np.arange(to_stamp(start), to_stamp(end) + 1)
        times = times[times.astype(int) % STEP_SECONDS == 0]
        values = {
            variable: last_known(
                _changes(variable, states.get(entity, [])),
                variable,
                times,
                LONGEST_STEADY if variable == "temperature" else end - since,  # No sun or no rain is steady for long.
            )
            for variable, entity in entities.items()
        }
        return Series(times, values).take(np.isfinite(values["temperature"]))

    def _devices(self) -> list[Device]:
        states = {state["entity_id"]: state for state in as_list(self.get("/api/states", None, bearer(self.key)))}
        home = self.get("/api/config", None, bearer(self.key))
        place = number(home.get("latitude")), number(home.get("longitude"))
        devices = []
        for entity, state in sorted(states.items(), key=lambda item: ("out" not in item[0], item[0])):
            attributes = state["attributes"]
            if entity.startswith("sensor.") and attributes.get("device_class") == "temperature":
                humidity = entity.replace("temperature", "humidity")
                siblings = {"humidity_entity": humidity} if humidity in states and humidity != entity else {}
                name = f"{entity}, at {state['state']} {attributes.get('unit_of_measurement', '')}"
                devices.append(Device(name, {"device": entity, **siblings}, *place, timezone=home.get("time_zone")))
        return devices


def _changes(variable: str, states: list[Any]) -> Series:
    records = []
    unit = ""
    for state in states:
        # An owner may change the unit at any time, and rows may come without their attributes.
        unit = state.get("attributes", {}).get("unit_of_measurement", unit)
        # A state is free text, such as "unavailable" or "unknown".
        records.append((from_iso(state["last_changed"]), {variable: metric(variable, unit, state["state"])}))
    return Series.from_records(records)
