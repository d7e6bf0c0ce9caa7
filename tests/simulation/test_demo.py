import json


def test_without_a_terminal_the_demo_prints_a_forecast_and_a_report_and_leaves_the_home_alone(microcast, home):
    done = microcast("demo")
    assert done.returncode == 0, done.stderr
    for words in ("Simulated valley", "ikely range", "Method: blend", "backtest scores", "simulated ICON-D2"):
        assert words in done.stdout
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
