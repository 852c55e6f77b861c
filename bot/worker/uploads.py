"""The one reader of uploaded images. What it returns is small, upright and free of metadata."""

import warnings
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from rules.text.errors import RuleError

if TYPE_CHECKING:
    from PIL.Image import Image

Use = Literal["portrait", "background"]

MAX_BYTES = 10 * 2**20
MAX_MEGAPIXELS = {"JPEG": 52, "progressive JPEG": 25, "PNG": 40, "WebP": 25}
"""What fits in the memory of both workers together."""
MAX_SIDE = 20_000
SIDES: dict[Use, int] = {"portrait": 256, "background": 1600}
"""Of what is kept. A portrait is a square WebP, and a background a JPEG."""
PORTRAIT_SUFFIX = "webp"

TOO_LARGE = "That picture is over 10 MiB. Upload a smaller copy, or a screenshot of it."
_NOT_AN_IMAGE = "That is not a PNG, JPEG or WebP picture. Save it as one, or take a screenshot."
_DAMAGED = "That picture is damaged or cut short. Save it again, or take a screenshot."
_STRIP = 64
_LIBVIPS_MEMORY = 55 * 2**20
"""For its threads, and for the copies of a picture that it has shrunk."""


def shrink_file(path: Path, use: Use) -> bytes:
    """Shrink a picture that is on the disk, so that it never passes through the bot's memory."""
    return shrink(path.read_bytes(), use)


def shrink(data: bytes, use: Use) -> bytes:
    """Return the copy of a picture that is kept. One past a limit is refused before decoding."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    if len(data) > MAX_BYTES:
        raise RuleError(TOO_LARGE)
    side, kept = SIDES[use], BytesIO()
    try:
        with warnings.catch_warnings(action="ignore"):  # Of sizes and metadata, judged here.
            is_webp = data[:4] == b"RIFF" and data[8:12] == b"WEBP"
            image = _small_webp(data, side) if is_webp else _small_png_or_jpeg(data, side)
    except UnidentifiedImageError:
        raise RuleError(_NOT_AN_IMAGE) from None
    except Image.DecompressionBombError:
        raise RuleError("That picture has far too many pixels. Upload a smaller copy.") from None
    except (OSError, ValueError, SyntaxError):
        raise RuleError(_DAMAGED) from None
    image.info.clear()
    if use == "portrait":  # A face is nearer the top of a tall picture.
        ImageOps.fit(image, (side, side), centering=(0.5, 0.2)).save(kept, "webp", quality=85)
    else:
        image.thumbnail((side, side))
        flat = Image.new("RGB", image.size, "white")
        flat.paste(image, mask=image)
        flat.save(kept, "jpeg", quality=80)
    return kept.getvalue()


def _check_size(kind: str, width: int, height: int) -> None:
    most = MAX_MEGAPIXELS[kind]
    if width * height > most * 10**6 or max(width, height) > MAX_SIDE:
        raise RuleError(
            f"That picture is {width:,} × {height:,} pixels, and a {kind} may have "
            f"{most} million, with {MAX_SIDE:,} on a side. Upload a smaller copy."
        )


def _require_memory(size: int) -> None:
    """Raise MemoryError unless this much is free, so that the job moves to a larger process.

    A decoder that runs out of memory reports a damaged file.
    """
    bytes(size)


def _small_webp(data: bytes, side: int) -> "Image":
    """Decode a WebP upright, in RGBA, at about `side`.

    libvips shrinks it as it decodes. Pillow would take 16 bytes for each pixel of the original.
    """
    width, height = _webp_size(data)
    _check_size("WebP", width, height)
    _require_memory(_LIBVIPS_MEMORY + 4 * width * height)  # A lossless one is decoded whole.

    import pyvips
    from PIL import Image

    scale = min(1, max(side / max(width, height), 1 / min(width, height)))  # No side is under 1.
    pyvips.concurrency_set(1)
    pyvips.cache_set_max(0)
    try:
        small = pyvips.Image.webpload_buffer(data, scale=scale, fail_on="error").autorot()
        pixels = small.write_to_memory()
    except pyvips.Error:
        raise RuleError(_DAMAGED) from None
    mode = "RGBA" if small.hasalpha() else "RGB"
    return Image.frombytes(mode, (small.width, small.height), pixels).convert("RGBA")


def _webp_size(data: bytes) -> tuple[int, int]:
    """Read a WebP's width and height. Pillow and libvips allocate it whole before they tell."""
    header = int.from_bytes(data[20:30], "little")

    def bits(start: int, count: int) -> int:
        return (header >> start) & ((1 << count) - 1)

    match data[12:16]:  # The three kinds of first chunk, in RFC 9649.
        case b"VP8X":
            return bits(32, 24) + 1, bits(56, 24) + 1
        case b"VP8L":
            return bits(8, 14) + 1, bits(22, 14) + 1
        case b"VP8 " if bits(48, 14) and bits(64, 14):
            return bits(48, 14), bits(64, 14)
    raise RuleError(_DAMAGED)


def _small_png_or_jpeg(data: bytes, side: int) -> "Image":
    """Decode a PNG or a JPEG upright, in RGBA, at about `side`."""
    from PIL import Image, ImageOps

    image = Image.open(BytesIO(data), formats=("PNG", "JPEG"))
    width, height = image.size
    jpeg = "progressive JPEG" if image.info.get("progressive") else "JPEG"
    kind = "PNG" if image.format == "PNG" else jpeg
    _check_size(kind, width, height)
    scale = side / max(width, height)
    image.draft(None, (int(width * scale) or 1, int(height * scale) or 1))  # Only a JPEG shrinks.
    if kind == "progressive JPEG":  # Its decoder holds two bytes for each sample of the original.
        _require_memory(2 * len(image.getbands()) * width * height + 5 * image.width * image.height)
    image.load()
    return ImageOps.exif_transpose(_reduced(image, side))


def _reduced(image: "Image", side: int) -> "Image":
    """Return a copy in RGBA at about `side`. It goes by strips, so that none is of full size."""
    from PIL import ExifTags, Image

    factor = max(image.size) // side or 1
    if max(image.size) // factor > 1.25 * side:
        factor += 1
    small = Image.new("RGBA", (-(-image.width // factor), -(-image.height // factor)))
    for top in range(0, image.height, _STRIP * factor):
        strip = image.crop((0, top, image.width, min(image.height, top + _STRIP * factor)))
        if strip.mode == "I;16":  # Converting would clip it to white.
            strip = strip.point(lambda level: level / 257)
        small.paste(strip.convert("RGBA").reduce(factor), (0, top // factor))
    turned = ExifTags.Base.Orientation
    small.getexif()[turned] = image.getexif().get(turned, 1)
    image.close()
    return small
