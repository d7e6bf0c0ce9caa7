"""Each layout, written here with made-up values: 10 °C at 11:00 UTC on 15 January 2024, which is noon at the site."""

# ruff: noqa: E501

import json
import shutil

import numpy as np
import pytest

from microcast.core.errors import MicrocastError
from microcast.ingest.files.options import AmbiguousError
from microcast.ingest.files.run import import_readings

AIR = {"temperature": 10, "humidity": 80}
ALL = AIR | {"pressure": 1000, "wind_speed": 5, "wind_gust": 10, "wind_direction": 90}
CUMULUS = "10,0;80;6,7;18,0;36,0;90;0,0;1,2;1000,0;500,1;21,0;45;20,0;8,0;10,0;0,0;300"

# fmt: off
FILES = {
    "Ambient Weather": (
        "Date,Simple Date,Indoor Temperature (°F),Outdoor Temperature (°F),Hourly Rain (in/hr),Daily Rain (in),"
        "Max Daily Gust (mph),Humidity (%)\n2024-01-15T06:00:00-05:00,1/15/2024 6:00,70,50,2,0.5,30,80",
        AIR | {"rain_counter": 12.7},
    ),
    "Cumulus": (f"15.01.24;12:00;{CUMULUS}", AIR | {"pressure": 1000, "wind_direction": 90, "rain_counter": 1.2, "solar_radiation": 300}),
    "Cumulus MX": (
        "15/01/24 12:00,1705316400,50.0,80,44.0,11.185,22.37,90,0,0.5,29.53,20,70.1,45,9,48,50",
        ALL | {"rain_counter": 12.7},
    ),
    "DWD": ("STATIONS_ID;MESS_DATUM;  QN;PP_10;TT_10;TM5_10;RF_10;TD_10;eor\n  1;202401151100;3;1000;10;4;80;6.7;eor", AIR | {"pressure": 1000}),
    "Davis WeatherLink": (
        "\t\tTemp\tHi\tLow\tOut\tDew\tWind\tWind\tHi\tHi\t\t\tRain\tIn \tIn\n"
        "Date\tTime\tOut\tTemp\tTemp\tHum\tPt.\tSpeed\tDir\tSpeed\tDir\tBar  \tRain\tRate\tTemp\tHum\n"
        "1/15/24\t12:00 p\t50.0\t51\t49\t80\t44\t11.185\tE\t22.37\tW\t29.530\t0.10\t1.0\t70.0\t40",
        ALL | {"rain": 2.54},
    ),
    "Davis weatherlink.com": (
        '"Garden"\n"1/15/24 12:00 AM : 1 Day"\n"","Console","Vantage Vue","Vantage Vue","Vantage Vue","Vantage Vue"\n'
        '"","Inside Temp/Hum","ISS","ISS","ISS","ISS"\n'
        '"Date & Time","Temp - °F","Temp - °F","High Temp - °F","Low Temp - °F","Hum - %"\n'
        '"1/15/24 12:00 PM","70","50","52","48","80"',
        AIR,
    ),
    "EasyWeather": (
        "7\t15-01-2024 12:00\t30\t45\t21.0\t80\t10.0\t1000.0\t5\t10\tE\t1030\t6.7\t8\t0\t1\t2\t3\t4\t3\t5",
        AIR | {"pressure": 1000, "wind_direction": 90, "rain_counter": 4},
    ),
    "EasyWeather.dat": (
        "1, 2024-01-16 10:00:00, 2024-01-15 12:00:00, 30, 45, 21.0, 80, 10.0, 6.7, 8.0, 1000.0, 1030.0, 5.0, 3, 10.0, 5, 4, E" + ", 0" * 18,
        ALL,
    ),
    "Ecowitt SD card": (
        "Heure,Température intérieure(℃),Humidité intérieure(%),Température extérieure(℃),Humidité extérieure(%),"
        "Point de rosée(℃),Température ressentie(℃),Vent(km/h),Rafale(km/h),Direction du vent(°),Pression abs.(hpa),"
        "Pression rel.(hpa),UVI,Pluie/heure(mm),Pluie/jour(mm)\n2024/1/15 12:00,21,45,10,80,6.7,8,18,36,90,1000,1030,0,9,2",
        ALL | {"rain_counter": 2},
    ),
    "Ecowitt web export": (
        "Time,Indoor,,Outdoor,,,,Solar and UVI,,Rainfall,,Wind,,,Pressure,\n"
        ",Temperature(℃),Humidity(%),Temperature Low(℃),Temperature(℃),Feels Like(℃),Humidity(%),Solar(W/m²),UVI,"
        "Rain Rate(mm/hr),Daily(mm),Wind Speed(m/s),Wind Gust(m/s),Wind Direction(º),Relative(hPa),Absolute(hPa)\n"
        "2024-01-15 12:00,21,45,9,10,8,80,300,1,9,2,5,10,90,1030,1000",
        ALL | {"rain_counter": 2, "solar_radiation": 300},
    ),
    "HOBOlink": ('Line#,Date,"Temperature (S-THB 1:2-1), *F, Rain gauge post","RH (S-THB 1:2-2), %, Post"\n1,01/15/24 12:00:00,50,80', AIR),
    "HOBOware": ('"Plot Title: 1"\n"#","Date Time, GMT-04:00","Temp, °C (LGR S/N: 1)","RH, % (LGR S/N: 1)"\n1,01/15/24 07:00:00 AM,10,80', AIR),
    "Home Assistant": (
        "entity_id,state,last_changed\nsensor.bedroom_temperature,21,2024-01-15T11:00:00.123Z\n"
        "sensor.gw2000_outdoor_temperature,unavailable,2024-01-15T10:00:00.000Z\n"
        "sensor.gw2000_outdoor_temperature,10,2024-01-15T11:00:00.456Z",
        {"temperature": 10},
    ),
    "KMA": ("지점,지점명,일시,기온(°C),기온 QC플래그,습도(%),일사(MJ/m2),지면온도(°C)\n108,서울,2024-01-15 20:00,10,0,80,1.08,3", AIR | {"solar_radiation": 300}),
    "Netatmo": (
        'Name;Long;Lat;ModuleName;ModuleType\n"Living room";15.9;46.6;"North wall";Outdoor\n'
        'Timestamp;"Timezone : Europe/Berlin";Temperature;Humidity\n1705316400;"2024/01/15 12:00:00";10;80',
        AIR,
    ),
    "Tempest": (
        "device_id,timestamp,wind_lull,wind_avg,wind_gust,wind_dir,wind_interval,pressure,temperature,humidity,precip,"
        "precip_type,local_daily_precip\n1000000001,1705316400,1,5,10,90,3,1000,10,80,0.5,1,7,",
        ALL | {"rain": 0.5},
    ),
    "Weather Underground": (
        "\nTime,TemperatureC,DewpointC,PressurehPa,WindDirectionDegrees,WindSpeedKMH,WindSpeedGustKMH,Humidity,"
        "HourlyPrecipMM,Conditions,dailyrainMM,DateUTC<br>\n2024-01-15 06:00:00,10,6.7,1000,90,18,36,80,9,,2,2024-01-15 11:00:00,\n<br>",
        ALL | {"rain_counter": 2},
    ),
    "Weathercloud": (
        "Date (Europe/London);tempin (°C);temp (°C);chill (°C);humin (%);hum (%);wspdhi (m/s);wspdavg (m/s);wdiravg (°);"
        "bar (hPa);rain (mm);rainrate (mm/h);\n2024-01-15 11:00:00;21,5;10;8,5;45;80;10;5;90;1.000;2;9;",
        ALL | {"rain_counter": 2},
    ),
    "WeeWX CSV": ("dateTime,usUnits,inTemp,outTemp,outHumidity,extraTemp1,rain\n1705316400,16,21,10,80,4,0.1", AIR | {"rain": 1}),
    "Meteobridge": (
        "# date, time, thb0temp, th0temp, th0hum, th1temp, thb0press, wind0dir, wind0wind [m/s], sol0evo\n2024-01-15,12:00,21,10,80,3,1000,90,5,0.1",
        AIR | {"pressure": 1000, "wind_direction": 90, "wind_speed": 5},
    ),
    "pywws": ("2024-01-15 11:00:00,5,45,21.0,80,10.0,1000.0,5.0,10.0,4,300.3,0", ALL | {"rain_counter": 300.3}),
    "pywws, calibrated": ("2024-01-15 11:00:00,5,45,21.0,80,10.0,1000.0,1030.0,5.0,10.0,4,300.3,0,9000.0,1", ALL | {"rain_counter": 300.3}),
    "pywws, hourly": ("2024-01-15 11:00:00,45,21.0,80,10.0,1000.0,1030.0,-0.4,5.0,10.0,4.0,0.3", ALL | {"rain": 0.3}),
    "Weather Display": (
        "day month year hour minute temperature   humidity     dewpoint   barometer    windspeed   gustspeed direction  "
        "rainlastmin    dailyrain  monthlyrain   yearlyrain  heatindex\n15  1 2024 12  0 10.0  80 06.7 1000.0 9.72 19.44  90 0.2 2.0 9.0 9.0 10.0",
        ALL | {"rain_counter": 2},
    ),
    "Weather Display, US units": (
        "day,month,year,hour,minute,temperature,humidity,dewpoint,barometer,windspeed,gustspeed,direction,rainlastmin,dailyrain,"
        "monthlyrain,yearlyrain,heatindex\n15,1,2024,12,0,50.0,80,44.1,29.530,11.185,22.37,90,0.01,0.5,1,1,50",
        ALL | {"rain_counter": 12.7},
    ),
    "wview": (
        "--Timestamp---\tTemp\tChill\tHIndex\tHumid\tDewpt\tWind\tHiWind\tWindDir\tRain\tBarom\tSolar\tET\tUV\n"
        "--------------\t----\t-----\t------\t-----\t-----\t----\t------\t-------\t----\t-----\t-----\t--\t--\n"
        "20240115 12:00\t50.0\t46.0\t50.0\t80\t44.1\t11.185\t22.37\t90\t0.10\t29.530\t300\t0.001\t1.0",
        ALL | {"rain": 2.54, "solar_radiation": 300},
    ),
    "plain CSV": ("time,temperature,humidity,rain\n2024-01-15T11:00:00Z,10,80,0.5", AIR | {"rain": 0.5}),
}

HEADERS = {
    "Zeit;Temperatur Innen (°C);Außentemperatur (°C);Luftfeuchte Außen (%);Luftdruck (hPa);Wind (km/h);Windböe (km/h);Windrichtung": "cp1252",
    "Fecha;Temperatura interior (ºC);Temperatura (ºC);Humedad (%);Presión (hPa);Viento (km/h);Ráfaga (km/h);Dirección del viento": "cp1252",
    "Data;Temperatura interna (°C);Temperatura esterna (°C);Umidità (%);Pressione (hPa);Vento (km/h);Raffica (km/h);Direzione": "cp1252",
    "Hora;Temp. interior (°C);Temp. externa (°C);Umidade (%);Pressão (hPa);Vento (km/h);Rajada (km/h);Direção": "cp1252",
    "Tijd;Binnentemperatuur (°C);Buitentemperatuur (°C);Luchtvochtigheid (%);Luchtdruk (hPa);Wind (km/u);Windstoot (km/u);Windrichting": "cp1252",
    "Tid;Temperatur inne (°C);Temperatur ute (°C);Luftfuktighet (%);Lufttryck (hPa);Vind (km/h);Vindby (km/h);Vindriktning": "cp1252",
    "Czas;Temperatura wewnętrzna (°C);Temperatura zewnętrzna (°C);Wilgotność (%);Ciśnienie (hPa);Wiatr (km/h);Poryw (km/h);Kierunek wiatru": "cp1250",
    "Čas;Vnitřní teplota (°C);Venkovní teplota (°C);Vlhkost (%);Tlak (hPa);Vítr (km/h);Náraz větru (km/h);Směr větru": "cp1250",
    "Время;Температура внутри (°C);Температура (°C);Влажность (%);Давление (гПа);Ветер (км/ч);Порыв (км/ч);Направление ветра": "cp1251",
    "일시;실내 온도(°C);기온(°C);습도(%);기압(hPa);풍속(km/h);최대 풍속(km/h);풍향": "cp949",
    "时间;室内温度(℃);室外温度(℃);室外湿度(%);气压(hPa);风速(km/h);阵风(km/h);风向": "gbk",
    "when;temp_in_c;temp_out_c;rh;pressure_hpa;wind_km_h;gust_kmh;wind_dir": "ascii",
}
# fmt: on


def assert_noon(readings, expected):
    assert readings.time.astype(str).tolist() == ["2024-01-15T11:00:00"]
    assert {name: column[0] for name, column in readings.values.items()} == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("name", FILES)
def test_format(parse, name):
    text, expected = FILES[name]
    parsed = parse(text)
    assert parsed.format == name.partition(",")[0]
    assert_noon(parsed.readings, expected)


@pytest.mark.parametrize("header", HEADERS, ids=lambda header: header.split(";")[0])
def test_language_and_encoding(parse, header):
    for encoding in (HEADERS[header], "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"):
        text = f"{header}\r\n15.01.2024 12:00;21,5;10,0;80;1.000,0;18;36;90\r\n"
        assert_noon(parse(text.encode(encoding)).readings, ALL)


@pytest.mark.parametrize(
    "text",
    [
        "My garden\nExported,2024-02-01 09:00\n\nDate,Time,Temp,RH\n,,°F,%\n2024-01-15,12:00,50,80\n,,,\nTotal,,50,80\n",
        "sep=;\nRH;Temp;Date\n80 %;50 °F;Jan 15, 2024 12:00 PM",
        'Time, Temp (°C), RH\r"15-Jan-2024 12:00", "10,0", "80"\r',
        "day month year hour minute temperature humidity\n15  1 2024 12  0  10.0  80",
        "Date      |Temp °C|Humidity\n45306.5|1.0E+01|80",
        "timestamp temperature humidity\n2024-01-15 12:00:00 10.0 80",
        "      Date   Time  Temp  Hum\n2024-01-15  12:00  10.0   80  note",
        "Time zone: UTC\nDate,Temp (°C),RH\n2024-01-15 11:00,10,80",
        "#,Date-Time (CET),Ch:1 - Temperature   (°C),Ch:2 - RH   (%)\n1,01/15/2024 12:00:00,10,80",
        "created_at\ttempf\thumidity\n1705316400000\t50\t80",
        "Date,Hour,Temp (K),RH,Solar (lux)\n20240115,12,283.15,80,9000",
        "Date,Time,Temp (°C),RH\n2024-01-15 00:00:00,12:00:00,10,80",
        "Date,Soil temp (°C),CPU temp (°C),Temp CH2 (°C),Air temp (°C),RH\n2024-01-15 12:00,4,50,3,10,80",
    ],
)
def test_any_table(parse, text):
    assert_noon(parse(text).readings, AIR)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Time,Indoor Temperature (°C)\n2024-01-15 12:00,21", "no outdoor temperature"),
        ("Time,Wohnzimmer Temperatur (°C)\n2024-01-15 12:00,21", "no outdoor temperature"),
        (
            'Timestamp;"Timezone : UTC";Temperature;CO2;Pressure\n1705316400;"2024/01/15 11:00:00";21;600;1000',
            "no outdoor",
        ),
        ("Date,Temp (°C)\n2024-01-15,4\n2024-01-16,5", "daily summaries"),
        ("Date,Temp (°C)\n2024-01-15 09:00,4\n2024-01-16 09:00,5\n2024-01-17 09:00,6", "daily summaries"),
        ("Date,Max Temp (°C),Min Temp (°C),Rain (mm)\n2024-01-15,9,2,0", "daily summaries"),
        ("Id,Time,Temp (°C)\n" + "".join(f"{n % 2},2024-01-15 {n // 2}:00,{n % 2 * 4}\n" for n in range(40)), "mixes"),
        ("time,temperature\n", "no rows"),
        ("", "no rows"),
        (bytes(range(256)) * 9, "not text|no rows"),
        (b"SQLite format 3\0" + bytes(200), "WeeWX archive"),
    ],
    ids=range(11),
)
def test_refusals_store_nothing(take, stored, text, cause):
    with pytest.raises(MicrocastError, match=cause):
        take(text)
    assert not len(stored())


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("Date,Temp (°C)\n01/02/2024 12:00,10", ["--date-order", "dmy"]),
        ("Date,Temp,Pressure (inHg)\n2024-02-01 12:00,10,30", ["--unit", "temperature=C"]),
        ("Date,Temp 1 (°C),Temp 2 (°C)\n2024-02-01 12:00,21,10", ["--column", "temperature=3"]),
        ("Date,Outdoor Temp (°C),Temp (°C)\n2024-02-01 12:00,--,10", ["--column", "temperature=3"]),
    ],
)
def test_an_ambiguous_file_names_the_flag_or_asks(take, stored, text, flags):
    with pytest.raises(MicrocastError) as refusal:
        take(text)
    assert " ".join(flags) in refusal.value.remedy
    assert "1 new" in take(text, ask=lambda name, question: flags[1])
    assert "1 stored already" in take(text, *flags)
    assert (str(stored().time[0]), stored()["temperature"][0]) == ("2024-02-01T11:00:00", 10)


def test_an_unnamed_sensor_of_home_assistant_must_show_weather(parse):
    history = "entity_id,state,last_changed\nsensor.aqara_temperature,{},2024-01-15T11:00:00Z"
    assert parse(history.format(3)).readings["temperature"].tolist() == [3]
    with pytest.raises(AmbiguousError, match="room"):
        parse(history.format(21))


def test_wind_without_a_unit_is_left_out_until_it_is_given(take, stored):
    assert "--unit wind=UNIT" in take(FILES["Cumulus"][0])
    assert np.isnan(stored()["wind_speed"]).all()
    assert "1 added to stored" in take(FILES["Cumulus"][0], "--unit", "wind=km/h")
    assert stored()["wind_gust"] == pytest.approx([10])


def test_real_exports(shared, configure, home, stored):
    for case in json.loads((shared / "exports" / "expected.json").read_text(encoding="utf-8")):
        shutil.rmtree(home.data, ignore_errors=True)
        settings, paths = configure(site={"timezone": case["timezone"]}), [shared / "exports" / case["file"]]
        if case["outcome"] != "import":
            with pytest.raises(MicrocastError):
                import_readings(home, settings, paths)
            continue
        import_readings(home, settings, paths)
        readings = stored().take(~np.isnan(stored()["temperature"]))
        assert len(readings) == pytest.approx(case["rows"], rel=0.002), case["file"]
        for row, end in ((0, "first"), (-1, "last")):
            assert f"{readings.time[row]}Z" == case[end]["time"]
            # One listed value was rounded the other way than the file's own.
            assert readings["temperature"][row] == pytest.approx(case[end]["temperature"], abs=0.101)
