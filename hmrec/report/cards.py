"""The fields of an article's card: its name, its category and, if there is one, a thumbnail."""

import base64
import io
import warnings
import zlib
from pathlib import Path

from PIL import Image, ImageOps

from hmrec.report.queries import Row
from hmrec.store.build_reader import BuildReader, fetch_records, run_query

THUMBNAIL_SIZE = (192, 192)
IMAGE_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP", "TIFF")


class CardLoader:
    """Loads each article's card once."""

    def __init__(self, build: BuildReader) -> None:
        self._build = build
        self._cards: dict[str, Row] = {}

    def add_cards(self, articles: list[Row]) -> list[Row]:
        """Return the rows of `articles`, each extended by the card of its `article_id`."""
        if missing_ids := {article["article_id"] for article in articles} - self._cards.keys():
            for row in fetch_records(run_query(self._build, "catalogue_rows", article_ids=list(missing_ids))):
                image_path = self._get_image_path(row["article_id"], row["image"])
                self._cards[row["article_id"]] = {
                    "name": row["name"] or row["article_id"],
                    "category": row["category"],
                    "picture": image_path and encode_thumbnail(image_path),
                    "hue": zlib.crc32((row["category"] or row["article_id"]).encode()) % 360,
                }
        return [article | self._cards[article["article_id"]] for article in articles]

    def _get_image_path(self, article_id: str, image: str | None) -> Path | None:
        directory = self._build.manifest.images
        if directory is None:
            return None
        if "image" in self._build.manifest.columns:
            return Path(directory, image) if image else None
        padded_id = article_id.zfill(10)
        return Path(directory, padded_id[:3], f"{padded_id}.jpg")


def encode_thumbnail(path: Path) -> str | None:
    """Return a data URL, or None if `path` is not a readable image file."""
    buffer = io.BytesIO()
    try:
        if not path.is_file():
            return None
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=IMAGE_FORMATS) as image:
            image.thumbnail(THUMBNAIL_SIZE)
            thumbnail = ImageOps.exif_transpose(image).convert("RGBA")
        flattened = Image.alpha_composite(Image.new("RGBA", thumbnail.size, "white"), thumbnail)
        flattened.convert("RGB").save(buffer, "WEBP", quality=75, method=2)
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        return None
    return "data:image/webp;base64," + base64.b64encode(buffer.getvalue()).decode()
