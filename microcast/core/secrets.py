"""Striking the owner's keys from text that is about to be logged or shown."""

import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

# Owners choose these as passwords, and microcast's own messages and paths contain them too.
_OWN_WORDS = re.compile(
    r"microcast|doctor|daemon|weather|station|forecast|password|config|mqtt|broker|homeassistant|ecowitt", re.IGNORECASE
)
_BEFORE_A_VALUE = r"""[=:'"]|%3[AaDd]|(?i:password|key|token|secret)(?::| is| was)? """


def without_secrets(text: str, secrets: Iterable[str]) -> str:
    """Replace each key with `***`, also where it is URL-encoded.

    A gap in a known sentence would give the key away, as in "Run `*** doctor`". So a key that is one of microcast's
    own words is struck only where it stands as a value, and a very short key only where it is a whole word.
    """
    spellings = {spelling for secret in secrets for spelling in (secret, quote(secret, safe=""), quote_plus(secret))}
    for spelling in sorted(spellings - {""}, key=len, reverse=True):
        if _OWN_WORDS.fullmatch(spelling):
            text = re.sub(rf"({_BEFORE_A_VALUE}){spelling}\b", r"\1***", text)
        elif len(spelling) <= 5:
            text = re.sub(rf"(?:(?<![^\W_])|(?<=%\w\w)){re.escape(spelling)}(?![^\W_])", "***", text)
        else:
            text = text.replace(spelling, "***")
    return text
