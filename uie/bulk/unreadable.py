"""Refusing a job that would write nothing but errors, so that the corrected command finds everything as it was."""

from uie.bulk.parcels import Inputs
from uie.bulk.records import BadRecord
from uie.bulk.terminal import harmless
from uie.core.errors import UIEError


def require_a_text(inputs: Inputs) -> None:
    """Reads as far as the first text. A blank one does not count, since any encoding can read that."""
    first, bad = None, 0
    for record in inputs.records():
        if isinstance(record, BadRecord):
            first, bad = first or record, bad + 1
        elif record.text.strip():
            return
    if first:
        count = f" This is the first of {bad:,} bad records." if bad > 1 else ""
        problem = harmless(f"{first.place}: {first.reason}")
        raise UIEError(f"{problem}\nNo text could be read, so nothing was written.{count}")
