"""Build the wheel, install it in an empty environment, and use it away from the sources. Needs the package index."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = ("uie", "doccano_tools")
MAX_MEGABYTES = 300

MODEL = ROOT / "tests/fixtures/joint_v1"
TEXT = "ann works for acme in oslo"  # one that the model has learnt
EXPORT = {
    "text": TEXT,
    "entities": [
        {"id": 1, "label": "person", "start_offset": 0, "end_offset": 3},
        {"id": 2, "label": "company", "start_offset": 14, "end_offset": 18},
        {"id": 3, "label": "city", "start_offset": 22, "end_offset": 26},
    ],
    "relations": [{"id": 1, "from_id": 1, "to_id": 2, "type": "works for"}],
}
PREDICT = """
import sys
from uie import UIE
[result] = UIE(task_path=sys.argv[1])(sys.argv[2])
print(result["person"][0]["relations"]["works for"][0]["text"])
"""


def require(holds: object, fault: str) -> None:
    if not holds:
        sys.exit(f"The wheel check failed: {fault}")


def run(folder: Path, *command: str | Path) -> str:
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables["UIE_CACHE"] = str(folder / "cache")
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, encoding="utf-8")
    require(done.returncode == 0, f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


def copy_sources(target: Path) -> None:
    """Setuptools writes build/ and an egg-info beside the sources, and packs what earlier builds left in them."""
    for package in PACKAGES:
        shutil.copytree(ROOT / package, target / package, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, target)


def files_under(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def install(folder: Path) -> None:
    """Makes `folder/environment`. It has no pip of its own, so all that it holds is the install."""
    sources, environment = folder / "sources", folder / "environment"
    copy_sources(sources)
    expected = {path for path in files_under(sources) if path.parts[0] in PACKAGES}
    run(folder, sys.executable, "-m", "pip", "wheel", "--no-deps", sources)
    [wheel] = folder.glob("*.whl")
    venv.create(environment, symlinks=True)
    run(folder, sys.executable, "-m", "pip", "--python", environment / "bin/python", "install", "--compile", wheel)

    [site_packages] = environment.glob("lib/*/site-packages")
    installed = files_under(site_packages)
    missing = ", ".join(sorted(map(str, expected - installed)))
    require(not missing, f"the wheel lacks {missing}. See [tool.setuptools] in pyproject.toml.")
    require(not any(site_packages.glob("paddle*")), "the base install brings Paddle.")
    megabytes = sum((site_packages / path).stat().st_size for path in installed) / 1e6
    require(megabytes < MAX_MEGABYTES, f"the base install takes {megabytes:.0f} MB, not under {MAX_MEGABYTES}.")
    print(f"The base install takes {megabytes:.0f} MB.")


def use(folder: Path, programs: Path) -> None:
    (folder / "export.jsonl").write_text(json.dumps(EXPORT), encoding="utf-8")
    run(folder, programs / "uie", "convert", "--doccano_file", "export.jsonl", "--splits", "0", "0", "1")

    answer = run(folder, programs / "python", "-c", PREDICT, MODEL, TEXT).strip()
    require(answer == "acme", f"the model answered {answer!r}, not 'acme'.")

    outputs = ("--json", "scores.json", "--report", "report.html")
    run(folder, programs / "uie", "evaluate", "--model_path", MODEL, "--test_path", "data/test.jsonl", *outputs)
    scores = json.loads((folder / "scores.json").read_bytes())
    rates = {kind: scores[kind]["f1"] for kind in ("entity", "relation")}
    require(set(rates.values()) == {1}, f"a text that the model has learnt scored {rates}.")
    print("It converts, predicts and scores without Paddle.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        install(Path(temporary))
        use(Path(temporary), Path(temporary, "environment/bin"))
