import json
import re


def test_without_a_terminal_the_demo_prints_all_of_it_and_leaves_the_home_alone(microcast, home, tmp_path):
    done = microcast("demo", "--page", tmp_path / "today.html")
    assert done.returncode == 0, done.stderr
    text, page = " ".join(done.stdout.split()), (tmp_path / "today.html").read_text(encoding="utf-8")
    assert re.match(r"Tonight: low -\d\.\d °C .{,60} \d\d % chance below 0 °C", text)
    assert re.search(r"[1-7] of 7 nights went below 0 °C", text)
    for words in ("Simulated valley", "backtest scores", "simulated IFS", "Humidity, %", "Wind, m/s", "usually"):
        assert words in text
    assert "Simulated data" in page
    assert "<script" not in page, "it would call the page out of date"
    assert not home.data.exists()


def test_it_replays_a_real_site(microcast, shared):
    done = microcast("demo", "--site", shared / "sites" / "munich")
    assert done.returncode == 0, done.stderr
    assert "Munich city (replay)" in done.stdout
    assert "Bright Sky" in " ".join(done.stdout.split())
    assert "imulated" not in done.stdout


def test_a_folder_that_is_no_site_is_refused(microcast, tmp_path):
    (tmp_path / "site.json").write_text(json.dumps({"latitude": 1}))
    done = microcast("demo", "--site", tmp_path)
    assert done.returncode == 1
    assert "is not a site" in done.stderr
