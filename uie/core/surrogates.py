"""Halves of a UTF-16 pair. JSON and Python's strings can hold one alone, but UTF-8 cannot."""

import re

SURROGATE = re.compile("[\ud800-\udfff]")
