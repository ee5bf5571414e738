"""The largest input that is read, and the largest output that is written. docs/data.md states them."""

from doccano_tools.log import BadRecord

MAX_FILE_BYTES = 512 * 2**20  # also for the files of a zip together, unpacked
MAX_ZIP_MEMBERS = 1_000
MAX_NESTING = 100
MAX_TEXT_LENGTH = 1_000_000
MAX_ANNOTATIONS = 50_000  # in one record
MAX_SPAN_CHARACTERS = 10_000_000  # in one record, since every span copies its text
MAX_SAMPLE_CHARACTERS = 2_000_000_000  # every sample repeats its text


def require_short_enough(text: str) -> None:
    if len(text) > MAX_TEXT_LENGTH:
        raise BadRecord(f"the text is longer than the limit of {MAX_TEXT_LENGTH:,} characters", "Split it.")


def require_few_enough(annotations: int) -> None:
    if annotations > MAX_ANNOTATIONS:
        raise BadRecord(f"it has more than the limit of {MAX_ANNOTATIONS:,} annotations", "Split it.")
