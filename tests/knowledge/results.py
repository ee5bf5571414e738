"""Results as `uie extract` writes them."""

import json


def span(text, words, probability=0.9, **relations):
    start = text.index(words)
    answer = {"text": words, "start": start, "end": start + len(words), "probability": probability}
    return answer | {"relations": relations} if relations else answer


def linked(subject, relation, target, probability=0.9, **fields):
    text = f"{subject} / {target}"
    below = {"text": target, "start": len(subject) + 3, "end": len(text), "probability": probability}
    return fields | {"text": text, "result": {"thing": [span(text, subject, **{relation: [below]})]}}


def write(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path
