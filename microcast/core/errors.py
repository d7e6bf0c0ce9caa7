"""The one family of errors that an owner sees: a cause and a remedy, never a traceback."""


class MicrocastError(Exception):
    """Something that the owner can understand and usually mend. Neither part may hold a key."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}".strip()


class ConfigError(MicrocastError):
    """The config is missing or wrong."""


class StoreError(MicrocastError):
    """The database cannot be opened or written."""


class StoreBusyError(StoreError):
    """Another program holds the database."""


class ClockError(MicrocastError):
    """This computer's clock is wrong."""


class NotEnoughDataError(MicrocastError):
    """What was asked for needs data that has not arrived yet."""


class ServiceError(MicrocastError):
    """A remote service failed. `retry_after` is the pause that it asked for, in seconds."""

    def __init__(self, cause: str, remedy: str = "", *, retry_after: float | None = None) -> None:
        super().__init__(cause, remedy)
        self.retry_after = retry_after


class UnauthorisedError(ServiceError):
    """A service rejected the owner's key."""


class ThrottledError(ServiceError):
    """A service's rate limit was reached."""


class MalformedReplyError(ServiceError):
    """A service answered with something other than its documented reply."""
