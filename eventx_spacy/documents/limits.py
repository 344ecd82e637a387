"""The most that is read. All are far above real files, and past them the refusal is quick."""

import zipfile
from pathlib import Path

from ..errors import EventxError

MOST_PAGES = 2_000
MOST_CELLS = 5_000_000  # of one table, with its merged cells spread out
MOST_DEPTH = 200  # of elements inside each other
MOST_BYTES = 200_000_000  # of what is read whole, such as a page or an unpacked DOCX
MOST_ROW = 50_000_000  # characters of one row
MOST_PACKING = 500  # how many times its size a gzip file may unpack to


def _streams(part: zipfile.ZipInfo) -> bool:
    return part.filename.startswith("xl/worksheets/") and part.file_size < 50 * part.compress_size


def require_small_archive(path: Path) -> None:
    """Pictures and other embedded files are never unpacked, so only the XML counts.

    A workbook's sheets stream, and may be of any size that is not packed beyond belief.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(
                part.file_size
                for part in archive.infolist()
                if part.filename.endswith((".xml", ".rels")) and not _streams(part)
            )
    except zipfile.BadZipFile:
        raise EventxError(f"{path}: damaged, or cut short") from None
    if size > MOST_BYTES:
        raise EventxError(f"{path}: unpacks to more than the limit of {MOST_BYTES:,} bytes")
