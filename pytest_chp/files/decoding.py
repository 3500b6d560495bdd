"""From the bytes of a user's file to text."""

import json
from pathlib import Path

from pytest_chp.core.errors import SetupError
from pytest_chp.files.limits import MAX_FILE_BYTES

_SAVE_AS_UTF8 = "Save the file as UTF-8 text (in Excel: Save As, 'CSV UTF-8')."


def read_text(path: Path) -> str:
    """The file's text, with no byte-order mark and with every line ending in a line feed."""
    data = read_bytes(path)
    try:
        text = _with_line_feeds(data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError as error:
        # Legacy encodings cannot be told apart, and a wrong guess would change the prompts unseen.
        raise SetupError(
            f"byte 0x{error.object[error.start]:02X} is not valid {error.encoding.upper()}: "
            "the file is cut short, or in a legacy encoding such as cp1252 (Windows-1252)",
            _SAVE_AS_UTF8,
            path,
            _with_line_feeds(error.object[: error.start].decode(error.encoding)).count("\n") + 1,
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise SetupError("the file holds a NUL byte, so it is not text", _SAVE_AS_UTF8, path, line)
    # Files joined with `cat` keep a mark at the start of each part.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n")


def read_bytes(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        if size <= MAX_FILE_BYTES:
            with path.open("rb") as file:
                # A pipe has no size, and may have no end.
                data = file.read() if path.is_file() else file.read(MAX_FILE_BYTES + 1)
            if len(data) <= MAX_FILE_BYTES:
                return data
    except OSError as error:
        raise SetupError(
            f"cannot read the file: {error.strerror}", "Check the path and its permissions.", path
        ) from None
    raise SetupError(f"the file is larger than {MAX_FILE_BYTES // 2**20} MiB", "Split it.", path)


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
