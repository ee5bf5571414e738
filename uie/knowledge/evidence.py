"""The words that an edge rests on."""

from typing import Any

from uie.knowledge.graph import Evidence

WHOLE_TEXT = 1000  # a longer text is cut down, or its every edge would repeat it
_CONTEXT = 200
_GAP = " … "


def evidence_of(record: str, text: str, parent: dict[str, Any], answer: dict[str, Any]) -> Evidence:
    spans = {"source": parent, "target": answer} if "start" in answer else {"source": parent}
    pieces = _pieces(len(text), sorted((span["start"], span["end"]) for span in spans.values()))
    evidence = {
        "record": record,
        "probability": float(answer["probability"]),
        "by": "rule" if answer.get("source") == "rule" else "model",
        "text": _GAP.join(text[start:end] for start, end in pieces),
    }
    for side, span in spans.items():
        (first, stop), (second, _) = pieces[0], pieces[-1]
        shift = first if span["start"] < stop else second - (stop - first) - len(_GAP)
        evidence[f"{side}_start"], evidence[f"{side}_end"] = span["start"] - shift, span["end"] - shift
        evidence[f"{side}_offset"] = span["start"]
    return evidence


def _pieces(length: int, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """One stretch of the text that holds the spans or, where they are far apart, one for each."""
    if length <= WHOLE_TEXT:
        return [(0, length)]
    around = [(max(start - _CONTEXT, 0), min(end + _CONTEXT, length)) for start, end in spans]
    if around[-1][0] - around[0][1] > WHOLE_TEXT:
        return around
    return [(around[0][0], max(end for _, end in around))]
