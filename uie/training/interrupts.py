"""Ctrl-C, put off until the step in hand can be saved."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Interrupts:
    """Only the second Ctrl-C raises by itself."""

    count = 0

    def __call__(self, *_: object) -> None:
        self.count += 1
        if self.count > 1:
            raise KeyboardInterrupt
        os.write(2, b"\nSaving after this step. Ctrl-C again stops at once.\n")  # a buffered stream may be in use


@contextmanager
def deferred_interrupts() -> Iterator[Interrupts]:
    """A handler that the calling program has set stays in place."""
    interrupts, usual = Interrupts(), signal.default_int_handler
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is not usual:
        yield interrupts
        return
    signal.signal(signal.SIGINT, interrupts)
    try:
        yield interrupts
    except OSError:  # what Paddle makes of an interrupt in a backward pass
        if interrupts.count > 1:
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, usual)
