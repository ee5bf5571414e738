"""Draw F1 against speed, from the figures that accuracy.py has left.

python scripts/tradeoff.py checkpoint/accuracy docs/images/tradeoff.png
"""

import argparse
import json
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

COLOURS = {"prompt": "#b4532a", "joint": "#2a6fb4", "tagger": "#2e8b57"}
# For each panel its title and measure, and for each row of accuracy.py its architecture and caption.
PANELS = {
    ("CoNLL04", "relation"): {
        "conll04-prompt": ("prompt", "Prompt"),
        "conll04": ("joint", "Joint"),
        "conll04-pointers": ("tagger", "Tagger, pointers"),
        "conll04-tags": ("tagger", "Tagger, tags"),
    },
    ("CLUENER", "entity"): {
        "cluener": ("joint", "Joint, 2,000 texts"),
        "cluener-teacher": ("joint", "Joint, 500 texts"),
        "cluener-pointers": ("tagger", "Tagger, 9,748 texts"),
        "cluener-student": ("tagger", "Tagger, 500 texts, distilled"),
        "cluener-undistilled": ("tagger", "Tagger, 500 texts"),
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    figure = Figure(figsize=(9.5, 3.6), layout="constrained")
    for number, ((title, measure), rows) in enumerate(PANELS.items(), 1):
        axes = figure.add_subplot(1, len(PANELS), number, xscale="log")
        for row, (architecture, caption) in rows.items():
            figures = json.loads((arguments.runs / row / "test_figures.json").read_bytes())
            point, colour = (figures["texts/s"], figures[measure]), COLOURS[architecture]
            axes.scatter(*point, color=colour, zorder=3)
            axes.annotate(caption, point, xytext=(0, 6), textcoords="offset points", ha="center", color=colour)
        axes.set(title=title, xlabel="Texts a second, on two cores", ylabel=f"Test F1, {measure}")
        axes.margins(0.4, 0.15)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.grid(color="#e4e4e4")
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(arguments.picture, dpi=110)


if __name__ == "__main__":
    main()
