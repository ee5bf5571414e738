"""The names of a table's columns."""

from uie.bulk.records import Unreadable


def is_named(title: str, name: str) -> bool:
    return title.strip().casefold() == name.strip().casefold()


def column_names(header: list[str], text_column: str) -> list[str]:
    """Each column gets a name of its own, and the text's is spelled as it was asked for."""
    titles = [title.strip() for title in header]
    if text_column not in titles:
        titles = [text_column if is_named(title, text_column) else title for title in titles]
    if titles.count(text_column) > 1:
        raise Unreadable(f"the header has the column {text_column!r} twice. Rename the unwanted one.")
    names: dict[str, None] = {}
    for number, title in enumerate(titles, 1):
        name = title or f"column_{number}"
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)
