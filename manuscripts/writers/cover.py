"""A cover: a JPEG or PNG picture, in a form that e-readers and Word all show alike."""

import io
import warnings
from pathlib import Path

from PIL import Image, ImageOps, UnidentifiedImageError

from manuscripts.writers.edition import Cover
from schemas.errors import InkgateError
from schemas.words import _

MOST_MEGABYTES, MOST_MEGAPIXELS = 30, 60
_SUFFIXES = {"JPEG": "jpg", "MPO": "jpg", "PNG": "png"}


def read_cover(path: Path) -> Cover:
    """Its content says what it is, whatever its name ends with."""
    if not path.is_file():
        raise InkgateError(_("{path} is missing, or is not a file. Check the path.", path=path))
    if path.stat().st_size > MOST_MEGABYTES << 20:
        raise _too_large(path)
    raw = path.read_bytes()
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(raw)) as picture:
            if picture.format not in _SUFFIXES:
                raise _other_format(path)
            if picture.width * picture.height > MOST_MEGAPIXELS * 10**6:
                raise _too_large(path)
            picture.load()
            return _plain(picture, _SUFFIXES[picture.format], raw)
    except UnidentifiedImageError:
        raise _other_format(path) from None
    except Image.DecompressionBombError:
        raise _too_large(path) from None
    except (OSError, SyntaxError, ValueError):
        raise InkgateError(_("The picture {path} is damaged or cut short. Save it again.", path=path)) from None


def _plain(picture: Image.Image, suffix: str, raw: bytes) -> Cover:
    """A printer's colours, and a camera's note of which way is up, are lost on many readers."""
    is_usual = suffix == "png" or (raw[6:10] == b"JFIF" and picture.mode != "CMYK")
    if is_usual and not picture.getexif():
        return Cover(raw, suffix, *picture.size)
    upright, saved = ImageOps.exif_transpose(picture), io.BytesIO()
    if suffix == "png":
        upright.save(saved, "PNG")
    else:
        colours = None if picture.mode != "RGB" else picture.info.get("icc_profile")
        upright.convert("RGB").save(saved, "JPEG", quality=95, icc_profile=colours)
    return Cover(saved.getvalue(), suffix, *upright.size)


def _other_format(path: Path) -> InkgateError:
    return InkgateError(_("{path} is not a JPEG or PNG picture. Save the cover as one of those.", path=path))


def _too_large(path: Path) -> InkgateError:
    return InkgateError(
        _(
            "{path} is too large for a cover, which may have {megabytes} MB and {megapixels} million pixels. "
            "1600 by 2560 is usual.",
            path=path,
            megabytes=MOST_MEGABYTES,
            megapixels=MOST_MEGAPIXELS,
        )
    )
