"""What a check finds, and how that is shown."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

Severity = Literal["ok", "warning", "fault", "skipped"]


class Finding(NamedTuple):
    status: Severity
    detail: str
    remedy: str = ""


Findings = Sequence[tuple[str, Finding]]
"""Each finding comes with the name of its check."""


def is_healthy(findings: Findings) -> bool:
    return all(finding.status != "fault" for _, finding in findings)


def as_line(name: str, finding: Finding) -> str:
    head = f"{finding.status:<8} {name:<10} "
    return head + finding.detail + (f"\n{'':{len(head)}}{finding.remedy}" if finding.remedy else "")


def as_json(findings: Findings) -> str:
    checks = [{"name": name, **finding._asdict()} for name, finding in findings]
    return json.dumps({"ok": is_healthy(findings), "checks": checks}, indent=2, ensure_ascii=False)
