"""The one document type, for gold and predictions alike.

Offsets count code points of the original text, and ends are exclusive. A probability never takes part in equality,
so a prediction equals the gold that it matches.
"""

from dataclasses import dataclass, field

from uie.core.errors import DataError, shorten


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """A labelled piece of a text. Spans sort in text order."""

    start: int
    end: int
    text: str
    label: str = ""
    probability: float = field(default=1.0, compare=False)
    by_rule: bool = field(default=False, compare=False, repr=False)  # stored runs hash the repr

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end or self.end - self.start != len(self.text):
            raise DataError(f"The offsets {self.start}-{self.end} do not fit the span {shorten(self.text)}.")

    @classmethod
    def of(cls, text: str, start: int, end: int, label: str = "", probability: float = 1.0) -> "Span":
        """The span that lies at these offsets of `text`."""
        return cls(start, end, text[start:end], label, probability)


@dataclass(frozen=True, slots=True, order=True)
class Relation:
    """A link between spans: a relation, an event's argument or an aspect's opinion.

    A predicted object carries the relation's label, since the model was asked for nothing else.
    """

    subject: Span
    label: str
    object: Span


@dataclass(frozen=True, slots=True)
class Choice:
    """A class of the whole text or, with a subject, of one span.

    Most exports do not name the question. Such a choice answers any question that offers its option.
    """

    option: str
    subject: Span | None = None
    question: str = ""
    probability: float = field(default=1.0, compare=False)


@dataclass(frozen=True, slots=True)
class Document:
    """A text with what is known about it."""

    text: str
    entities: tuple[Span, ...] = ()
    relations: tuple[Relation, ...] = ()
    choices: tuple[Choice, ...] = ()

    def __post_init__(self) -> None:
        for span in (*self.entities, *(relation.object for relation in self.relations)):
            if not self.text.startswith(span.text, span.start):
                raise DataError(f"The text does not have {shorten(span.text)} at {span.start}-{span.end}.")

    def distinct_spans(self) -> list[Span]:
        """The entities, and then the spans that only a relation or a class names."""
        ends = (span for relation in self.relations for span in (relation.subject, relation.object))
        subjects = (choice.subject for choice in self.choices if choice.subject)
        return list(dict.fromkeys((*self.entities, *ends, *subjects)))

    @property
    def is_empty(self) -> bool:
        return not (self.entities or self.relations or self.choices)
