"""Time this project beside PaddleNLP, in one run. Use an idle machine, and read the ratios rather than the rates.

    python scripts/bench.py DATA [PART ...]

DATA is as for accuracy.py. The last three parts time the models that it has trained.
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks import bulk, conversion, features, knowledge, prediction, serving, training
from benchmarks.setting import Setting

PARTS = {
    "labels": prediction.ten_labels,
    "short": prediction.one_short_text,
    "document": prediction.long_document,
    "longer": prediction.longer_document,
    "start": prediction.first_answer,
    "stream": prediction.long_stream,
    "relations": prediction.many_relations,
    "tagger": prediction.tagger,
    "extract": bulk.beside_the_api,
    "extract-more": bulk.ten_times,
    "ray": bulk.on_ray,
    "clients": serving.many_clients,
    "request": serving.one_request,
    "requests": serving.many_requests,
    "rules": knowledge.rules,
    "graph": knowledge.graph,
    "training": training.steps,
    "convert": conversion.convert,
    "features": features.every_interface,
    "commands": features.other_commands,
    "decoding": features.decodings,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="part", help=f"of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--models", type=Path, default=Path("checkpoint/accuracy"), help="the output of accuracy.py")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["UIE_CACHE"] = scratch
        setting = Setting(arguments.data, Path(scratch), arguments.models)
        for name in arguments.parts or PARTS:
            print(f"\n{name}: {PARTS[name].__doc__}", flush=True)
            for line in PARTS[name](setting):
                print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
