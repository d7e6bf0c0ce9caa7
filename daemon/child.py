"""`microcast`, as the daemon runs it: behind the owner's own programs, and never outliving the daemon."""

import os
import signal
import threading


def _end_with_daemon() -> None:
    os.read(0, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_with_daemon, daemon=True).start()
    os.nice(5)

    from microcast.cli.app import main

    main()
