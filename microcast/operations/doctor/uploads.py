"""The check of a console that uploads straight to the daemon."""

from datetime import datetime

from microcast.config import Settings
from microcast.core.home import Home
from microcast.core.thermometers import describe
from microcast.ingest.stations.upload_record import is_recent, load_upload_record
from microcast.operations.doctor.findings import Finding
from microcast.presentation.formatting import ago


def check_uploads(home: Home, settings: Settings, now: datetime) -> Finding:
    record, listen = load_upload_record(home), settings.station.listen
    accepted_at = record.accepted_at if is_recent(record.accepted_at, now) else None
    arriving = f"Uploads arrive on {listen}, with the temperature of {describe(record.thermometer)}."
    if faults := record.recent_faults(now):
        detail = " ".join(f"{ago(now - at).capitalize()}: {fault.cause}" for at, fault in faults)
        remedy = " ".join(dict.fromkeys(fault.remedy for _, fault in faults))
        # A stranger's request, or a fault that good uploads have followed, keeps no reading away.
        if accepted_at and all(at <= accepted_at or not fault.is_loss for at, fault in faults):
            return Finding("warning", f"{arriving} {detail}", remedy)
        return Finding("fault", detail, remedy)
    if accepted_at:
        return Finding("ok", arriving)
    return Finding(
        "warning", f"No upload has arrived on {listen} lately, and none was refused.", silence_remedy(listen)
    )


def silence_remedy(listen: str) -> str:
    return f"With the daemon running, check that the console uploads to this computer, {listen}."
