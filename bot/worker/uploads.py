"""The one reader of uploaded images. What it returns is small, upright and free of metadata."""

import warnings
from io import BytesIO
from typing import TYPE_CHECKING, Literal

from rules.text.errors import RuleError

if TYPE_CHECKING:
    from PIL.Image import Image

Use = Literal["portrait", "background"]

MAX_BYTES = 10 * 2**20
MAX_MEGAPIXELS = {"JPEG": 52, "progressive JPEG": 8, "PNG": 17, "WebP": 5}
"""What fits in the worker's memory. Only a plain JPEG can be shrunk as it is decoded."""
MAX_SIDE = 20_000
SIDES: dict[Use, int] = {"portrait": 256, "background": 1600}
"""Of what is kept. A portrait is a square WebP, and a background a JPEG."""
PORTRAIT_SUFFIX = "webp"

TOO_LARGE = "That picture is over 10 MiB. Upload a smaller copy, or a screenshot of it."
_NOT_AN_IMAGE = "That is not a PNG, JPEG or WebP picture. Save it as one, or take a screenshot."
_DAMAGED = "That picture is damaged or cut short. Save it again, or take a screenshot."
_STRIP = 64


def shrink(data: bytes, use: Use) -> bytes:
    """A job for the worker. Raises RuleError, and decodes nothing that is past a limit."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    if len(data) > MAX_BYTES:
        raise RuleError(TOO_LARGE)
    side, kept = SIDES[use], BytesIO()
    try:
        with warnings.catch_warnings(action="ignore"):  # Of sizes and metadata, judged here.
            image = ImageOps.exif_transpose(_decoded(_opened(data), side))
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


def _opened(data: bytes) -> "Image":
    """With only its header read."""
    from PIL import Image

    image = Image.open(BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
    jpeg = "progressive JPEG" if image.info.get("progressive") else "JPEG"
    kind = {"PNG": "PNG", "WEBP": "WebP"}.get(image.format or "", jpeg)
    most = MAX_MEGAPIXELS[kind]
    if image.width * image.height > most * 10**6 or max(image.size) > MAX_SIDE:
        raise RuleError(
            f"That picture is {image.width:,} × {image.height:,} pixels, and a {kind} may have "
            f"{most} million, with {MAX_SIDE:,} on a side. Upload a smaller copy."
        )
    return image


def _decoded(image: "Image", side: int) -> "Image":
    """In RGBA, at about `side`. It goes by strips, so that no full-size copy is made."""
    from PIL import ExifTags, Image

    scale = side / max(image.size)
    image.draft(None, (int(image.width * scale) or 1, int(image.height * scale) or 1))
    image.load()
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
