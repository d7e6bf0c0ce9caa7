"""Reading an HTTP request as weather consoles send it. Ordinary web servers refuse some of theirs."""

import http.client
import re
from http import HTTPStatus
from io import BufferedIOBase, BytesIO
from urllib.parse import unquote
from wsgiref.types import WSGIEnvironment

LARGEST_BYTES = 16_384
"""The limit for a request's head, and again for its body. A console with every sensor sends about 3,000."""

_TLS_HANDSHAKE = b"\x16"
# Some consoles leave spaces in the target, or after the version.
_REQUEST_LINE = re.compile(r"([A-Z]+) +(\S.*) (HTTP/1\.[01]) *")


class UnreadableRequestError(Exception):
    """`reason` ends a sentence such as "It was refused, since", and quotes nothing of the request."""

    def __init__(self, reason: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        super().__init__(reason)
        self.reason, self.status = reason, status


class EncryptedRequestError(UnreadableRequestError):
    """The client speaks HTTPS."""


def read_request(stream: BufferedIOBase) -> WSGIEnvironment | None:
    """The request with its whole body, or None if the client sent nothing. `REQUEST_URI` is the target as sent."""
    if not (head := stream.read(1)):
        return None
    if head == _TLS_HANDSHAKE:
        raise EncryptedRequestError("it came by HTTPS")
    while not head.endswith((b"\n\n", b"\n\r\n")) and (line := stream.readline(LARGEST_BYTES + 1 - len(head))):
        head += line
    if len(head) > LARGEST_BYTES:
        raise _too_large(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)
    (method, target, protocol), headers = _split_head(head)
    path, _, query = target.partition("?")
    body = _read_body(stream, headers)
    return {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in headers.items()} | {
        "REQUEST_METHOD": method,
        "REQUEST_URI": target,
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote(path, "latin-1"),
        "QUERY_STRING": query,
        "SERVER_PROTOCOL": protocol,
        "CONTENT_TYPE": headers.get("Content-Type", ""),
        "CONTENT_LENGTH": str(len(body)),
        "wsgi.input": BytesIO(body),
    }


def _split_head(head: bytes) -> tuple[tuple[str, ...], http.client.HTTPMessage]:
    """Ambient's consoles break the request line after their MAC address, so it ends only with the version."""
    start, version, rest = head.decode("latin-1").partition(" HTTP/1.")
    end, _, rest = rest.partition("\n")
    if not (match := _REQUEST_LINE.fullmatch(re.sub("[\r\n]", "", start + version + end))):
        raise UnreadableRequestError("it was no HTTP request, or only the start of one")
    try:
        return match.groups(), http.client.parse_headers(BytesIO(rest.encode("latin-1")))
    except http.client.HTTPException:
        raise UnreadableRequestError("it had too many headers", HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE) from None


def _read_body(stream: BufferedIOBase, headers: http.client.HTTPMessage) -> bytes:
    length = headers.get("Content-Length", "0").strip()
    if "Transfer-Encoding" in headers or not re.fullmatch("[0-9]{1,20}", length):
        raise UnreadableRequestError("it did not state its length", HTTPStatus.LENGTH_REQUIRED)
    if int(length) > LARGEST_BYTES:
        raise _too_large(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    body = stream.read(int(length))
    if len(body) < int(length):  # Its last number may have lost digits.
        raise UnreadableRequestError("it broke off before its end")
    return body


def _too_large(status: HTTPStatus) -> UnreadableRequestError:
    return UnreadableRequestError(f"it was larger than {LARGEST_BYTES // 1024} kB", status)
