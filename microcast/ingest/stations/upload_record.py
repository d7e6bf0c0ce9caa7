"""What became of the latest uploads. A console shows no reply, so the log and `doctor` tell the owner instead."""

import logging
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import BaseModel, ValidationError

from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.core.thermometers import OUTDOOR, Sensor
from microcast.ingest.stations.uploads import UploadFault

RENEWED_EVERY = timedelta(minutes=10)
"""A console repeats itself every few seconds, and neither the log nor an SD card should get all of that."""

log = logging.getLogger(__name__)


class UploadRecord(BaseModel):
    thermometer: str = OUTDOOR
    """The one whose uploads the receiver last took."""
    accepted_at: datetime | None = None
    """When an upload last brought that thermometer's temperature."""
    heard_at: datetime | None = None
    sensors: list[Sensor] = []
    """Every thermometer in the upload of `heard_at`."""
    faults: dict[str, tuple[datetime, UploadFault]] = {}
    """The latest of each kind."""

    def recent_faults(self, now: datetime) -> list[tuple[datetime, UploadFault]]:
        """Newest first."""
        return sorted((noted for noted in self.faults.values() if is_recent(noted[0], now)), reverse=True)


def is_recent(time: datetime | None, now: datetime) -> bool:
    return time is not None and abs(now - time) <= 2 * RENEWED_EVERY


def load_upload_record(home: Home) -> UploadRecord:
    try:
        return UploadRecord.model_validate_json(_path(home).read_bytes())
    except (FileNotFoundError, ValidationError):
        return UploadRecord()


class Recorder:
    """Starts a new record, since the faults of an earlier one may have been mended in the config."""

    def __init__(self, home: Home, thermometer: str) -> None:
        self._home = home
        self._record = UploadRecord(thermometer=thermometer)
        self._unlogged = Counter[str]()
        self._save()

    def heard(self, sensors: list[Sensor], now: datetime, *, accepted: bool) -> None:
        record = self._record
        # An upload that follows a fault is noted at once, so that the owner sees that it is mended.
        last = record.accepted_at
        is_news = accepted and (last is None or any(last < at for at, _ in record.faults.values()))
        if is_news or _is_due(record.heard_at, now):
            record.heard_at, record.sensors, record.accepted_at = now, sensors, now if accepted else last
            self._save()

    def note(self, fault: UploadFault, now: datetime) -> None:
        earlier = self._record.faults.get(fault.kind)
        if earlier and not _is_due(earlier[0], now):
            self._unlogged[fault.kind] += 1
            return
        more = self._unlogged.pop(fault.kind, 0)
        log.warning("%s %s%s", fault.cause, fault.remedy, f" ({more} more since the last such line.)" if more else "")
        self._record.faults[fault.kind] = now, fault
        self._save()

    def _save(self) -> None:
        with suppress(OSError):  # The fault may be a full disk.
            write_atomically(_path(self._home), self._record.model_dump_json().encode())


def _is_due(last: datetime | None, now: datetime) -> bool:
    return last is None or abs(now - last) >= RENEWED_EVERY


def _path(home: Home) -> Path:
    return home.state / "uploads.json"
