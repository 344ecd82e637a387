"""The day of publication, from the forms in which a field gives it."""

import re
import unicodedata
from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import parsedate

_DAY = re.compile(
    r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d)|(\d{4})(\d\d)(\d\d)(?:\d{6})?(?!\d)"
)
_CHINA = timezone(timedelta(hours=8))
_UTC_EVENING = re.compile(r"[T ](?:1[6-9]|2[0-3]):\d\d[:.\d]* ?(?:Z|UTC?|GMT|[+-]00:?00)$")


def day_of(value: object) -> str | None:
    """The day that a field gives. One that could be read in two ways, as 05/09/2024, gives none."""
    written = unicodedata.normalize("NFKC", str(value)).strip().removesuffix(".0")
    try:
        if re.fullmatch(r"1\d{9}(\d{3})?", written):
            # pandas writes a day as its midnight in UTC, which is the same day in China.
            moment = datetime.fromtimestamp(int(written[:10]), UTC)
            return moment.astimezone(_CHINA).date().isoformat()
        # Feeds give UTC, in which China's day begins at 16:00.
        ahead = timedelta(bool(_UTC_EVENING.search(written)))
        if match := _DAY.match(written):
            return (date(*map(int, filter(None, match.groups()))) + ahead).isoformat()
        if re.search(r"[A-Za-z]{3} \d{4}", written) and (parts := parsedate(written)):
            return (date(*parts[:3]) + ahead).isoformat()
    except (ValueError, OverflowError):
        pass
    return None
