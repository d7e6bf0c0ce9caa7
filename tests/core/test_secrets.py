import pytest

from microcast.core.secrets import without_secrets


@pytest.mark.parametrize("key", ["microcast", "doctor", "station", "cast", ""])
def test_no_gap_in_a_known_sentence_gives_a_key_away(key):
    text = "The station is silent. Run `microcast doctor`, or read /var/lib/microcast/logs."
    assert without_secrets(text, [key]) == text


@pytest.mark.parametrize("key", ["microcast", "cast", "swordfish", "A1B2-C3D4-E5F6"])
@pytest.mark.parametrize(
    "text", ["mqtt://me:{}@host", "?key={}&a=1", "key%3D{}", "refused '{}'", "Bad password {}.", "Token: {}"]
)
def test_any_key_is_struck_where_it_stands_as_a_value(key, text):
    assert without_secrets(text.format(key), [key]) == text.format("***")


def test_other_keys_are_struck_anywhere_and_longest_first():
    keys = ["swordfish", "swordfish/2", "abc"]
    assert without_secrets("xswordfishx swordfish%2F2 and abc.", keys) == "x***x *** and ***."
