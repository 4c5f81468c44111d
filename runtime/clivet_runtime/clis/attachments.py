"""Files that go to the model with a message."""

import base64
import contextlib
from dataclasses import dataclass

from clivet_runtime.errors import UsageError

PDF = "application/pdf"
TEXT = "text/plain"


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file's content as it was when it was attached, so that it can be stored and sent again."""

    name: str
    data: bytes

    @property
    def media_type(self) -> str:
        """By the content: a vendor rejects an image whose stated type is not its own."""
        data = self.data
        if data.startswith(b"\x89PNG\r\n\x1a\n"):
            return "image/png"
        if data.startswith(b"\xff\xd8\xff"):
            return "image/jpeg"
        if data.startswith((b"GIF87a", b"GIF89a")):
            return "image/gif"
        if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
            return "image/webp"
        return PDF if data.startswith(b"%PDF-") else TEXT

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")

    @property
    def base64(self) -> str:
        return base64.b64encode(self.data).decode("ascii")

    @property
    def text(self) -> str:
        with contextlib.suppress(UnicodeDecodeError):
            if b"\0" not in self.data:
                return self.data.decode("utf-8-sig")
        raise UsageError(
            f"cannot attach {self.name}: it is not a PNG, JPEG, GIF, WebP, PDF or UTF-8 text"
        )
