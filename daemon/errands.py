"""Calling a function in a process of its own, so that what it imports does not stay in the daemon for good."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import ParamSpec, TypeVar, cast

from microcast.core.errors import MicrocastError

LIMIT_SECONDS = 180

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def apart(function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
    """Arguments go through a pipe, since they may hold keys. For the same reason the child's output is dropped."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=pickle.dumps((function, args, kwargs)),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=LIMIT_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        raise MicrocastError("A helper process hung or was killed.", "Check the computer's load and memory.") from None
    result = pickle.loads(done.stdout)
    if isinstance(result, Exception):
        raise result
    return cast(Result, result)


def _run_errand() -> object:
    function, args, kwargs = pickle.load(sys.stdin.buffer)
    try:
        with redirect_stdout(sys.stderr):
            return function(*args, **kwargs)
    except Exception as error:
        return error


if __name__ == "__main__":
    pickle.dump(_run_errand(), sys.stdout.buffer)
