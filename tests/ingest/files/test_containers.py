import gzip
import io
import sqlite3
import zipfile
from contextlib import closing
from datetime import UTC, datetime

import pytest

from microcast.core.errors import MicrocastError
from microcast.ingest.files import table, weewx
from microcast.ingest.files.forecasts import import_forecasts
from microcast.store.database import reading
from microcast.store.model_rows import load_model_rows


def log(hour):
    return f"time,temperature\n2024-01-15T{hour:02}:00:00Z,{hour}\n".encode()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(rows, extent="A1:B3"):
    """Numbers in the first column are styled as dates."""

    def cell(value, column):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c s="{int(not column)}"><v>{value}</v></c>'

    cells = "".join(f"<row>{''.join(cell(value, n) for n, value in enumerate(row))}</row>" for row in rows)
    sheet = f'<worksheet><dimension ref="{extent}"/><sheetData>{cells}</sheetData></worksheet>'
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = f'<Relationships><Relationship Id="a" Type="{kind}/{{}}" Target="{{}}"/></Relationships>'
    return zipped(
        {
            "_rels/.rels": links.format("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets><sheet name="Log" r:id="a"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": links.format("worksheet", "worksheets/sheet1.xml"),
            "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
            "xl/worksheets/sheet1.xml": sheet,
        }
    )


def test_folders_and_nested_archives(take, write, stored, home):
    write(gzip.compress(log(1)), "card/2024/a.csv.gz")
    write(zipped({"../b.csv": log(2), "c.zip": zipped({"c": log(3)}), "__MACOSX/d.csv": log(4)}), "card/b.zip")
    write("time,humidity\n2024-01-15T01:00:00Z,80\n", "card/0-humidity.csv")
    summary = take(write("Bought in May.", "card/notes.txt").parent)
    assert "notes.txt: passed over" in summary
    assert stored()["temperature"].tolist() == [1, 2, 3]
    assert stored()["humidity"][0] == 80
    assert not [*home.data.glob("**/b.csv"), *home.data.glob(".unfinished*")]


def test_workbook(take, stored):
    take(workbook([["Time", "Temp (℃)"], [45306, 1.5], [45306.04166666, "2,5"]]))
    assert stored().time.astype(str).tolist() == ["2024-01-14T23:00:00", "2024-01-15T00:00:00"]
    assert stored()["temperature"].tolist() == [1.5, 2.5]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped({"a.csv": bytes(40 * 2**20)}), "unpacks to more than 32 MB"),
        (lambda: gzip.compress(bytes(40 * 2**20), 6), "unpacks to more than 32 MB"),
        (lambda: gzip.compress(gzip.compress(gzip.compress(gzip.compress(log(1))))), "more than 3 deep"),
        (lambda: gzip.compress(log(1))[:-9], "cannot be unpacked"),
        (lambda: zipped({"a.csv": log(1)})[:-9], "cannot be unpacked"),
        (lambda: zipped({"xl/workbook.xml": "no"}), "workbook cannot be read"),
        (lambda: workbook([["a"]], "A1:XFD1048576"), "50 million cells"),
        (lambda: zipped({}), "holds no files"),
    ],
)
def test_limits_and_damage(take, make, cause):
    with pytest.raises(MicrocastError, match=cause):
        take(make())


def test_row_limit(take, monkeypatch):
    monkeypatch.setattr(table, "MOST_ROWS", 1)
    with pytest.raises(MicrocastError, match="more than 1 rows"):
        take(log(1) + b"2024-01-15T02:00:00Z,2\n")


def test_weewx_archive_with_mixed_units(take, stored, tmp_path, monkeypatch):
    path = tmp_path / "weewx #1.sdb"
    rows = [(1705316400, 1, 50, 1), (1705316700, 16, 10, 1), (1705317000, 17, "", 1)]
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE archive (dateTime INTEGER PRIMARY KEY, usUnits INTEGER, outTemp REAL, rain REAL)")
        db.executemany("INSERT INTO archive VALUES (?, ?, ?, ?)", rows)
    monkeypatch.setattr(weewx, "PAGE_ROWS", 1)
    take(path)
    assert stored()["temperature"] == pytest.approx([10, 10, float("nan")], nan_ok=True)
    assert stored()["rain"] == pytest.approx([25.4, 10, 1])
    assert len(weewx.read_archive(path, *[datetime(2024, 1, 15, 11, 5, tzinfo=UTC)] * 2)) == 1


def test_each_thermometer_of_a_weewx_archive(tmp_path):
    path = tmp_path / "weewx.sdb"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE archive (dateTime, usUnits, outTemp, outHumidity, extraTemp1, extraHumid1, soilTemp1)")
        db.execute(
            "INSERT INTO archive VALUES (1705316400, 1, 50, 80, 32, 95, NULL), (1705316700, 1, 59, 80, '', 9, '')"
        )
    assert weewx.latest_temperatures(path) == pytest.approx({"outdoor": 15, "ch1": 0})
    orchard = weewx.read_whole_archive(path, "ch1")
    assert (orchard["temperature"][0], orchard["humidity"][0]) == pytest.approx((0, 95))
    with pytest.raises(MicrocastError, match="no column for thermometer ch2"):
        weewx.read_whole_archive(path, "ch2")


MODEL_ROWS = """model,available_at,valid_time,temperature_2m,cloud_cover
icon_d2,,2024-01-15T11:00:00Z,4.5,
icon_d2,2024-01-15T07:22:30Z,2024-01-15T11:00:00Z,5.5,80
cerra,,2024-01-15T11:00:00Z,6.5,
"""


def test_weather_model_rows(home, settings, write):
    assert import_forecasts(home, settings, write(MODEL_ROWS)) == {"icon_d2": 2, "cerra": 1}
    assert import_forecasts(home, settings, write(MODEL_ROWS.replace(",", ";"))).total() == 0
    with reading(home) as db:
        rows = load_model_rows(db, "icon_d2")
    assert rows.available_at.astype(str).tolist() == ["NaT", "2024-01-15T07:22:30"]
    assert rows.valid["temperature_2m"].tolist() == [4.5, 5.5]


@pytest.mark.parametrize(
    ("text", "cause"), [(MODEL_ROWS.replace("07:22:30Z", "soon"), "is not a time"), (log(1), "no column available_at")]
)
def test_bad_weather_model_rows(home, settings, write, text, cause):
    with pytest.raises(MicrocastError, match=cause):
        import_forecasts(home, settings, write(text))
