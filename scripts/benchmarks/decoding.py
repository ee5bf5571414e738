"""Time graph decoding beside local decoding. It takes a trained model, since its cost follows the candidates.

python scripts/benchmarks/decoding.py checkpoint/model_best data/dev.jsonl
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from doccano_tools.reading import read_export
from uie import UIE
from uie.core.names import DECODINGS


def seconds(model: UIE, texts: list[str], clock: Callable[[], float]) -> float:
    started = clock()
    model(texts)
    return clock() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("data", type=Path, help="labelled texts")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--cpu_time", action="store_true", help="on one thread, for a machine that is not idle")
    arguments = parser.parse_args()
    texts = [document.text for document in read_export(arguments.data).documents]
    clock, threads = (time.process_time, 1) if arguments.cpu_time else (time.perf_counter, None)
    models = {name: UIE(task_path=arguments.model, decoding=name, num_threads=threads) for name in DECODINGS}
    for model in models.values():
        model(texts[:16])
    # In turns, so that a slow spell of the machine falls on both.
    rounds = [{name: seconds(model, texts, clock) for name, model in models.items()} for _ in range(arguments.rounds)]
    graph, local = (len(texts) / median(taken[name] for taken in rounds) for name in ("graph", "local"))
    print(f"{len(texts)} texts: local {local:.1f} a second, graph {graph:.1f}: {graph / local - 1:+.1%}")


if __name__ == "__main__":
    main()
