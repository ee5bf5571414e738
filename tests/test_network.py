"""No command opens a connection by itself. The kernel does the counting, so native libraries are covered too."""

import os
import subprocess
import sys

from tests.loopback import ON_LOOPBACK, ip_counts, require_namespace
from tests.tiny import ROOT

SCRIPT = """
import logging, os, pathlib, signal, socket, sys
from uie.cli.main import main

def keep_counts(name):
    pathlib.Path(name).write_text(pathlib.Path("/proc/self/net/snmp").read_text())

logging.getLogger("uie.serving.listening").addFilter(lambda _: os.kill(os.getpid(), signal.SIGTERM))  # once it serves
for line in sys.argv[1:]:
    assert not main(line.split()), line
keep_counts("commands")
with socket.create_server(("127.0.0.1", 0)) as own, socket.create_connection(own.getsockname()):
    keep_counts("control")
"""
COMMANDS = [
    "check in.jsonl",
    "convert --doccano_file in.jsonl --save_dir data --splits 0.5 0.5 0",
    "finetune --train_path data/train.jsonl --dev_path data/dev.jsonl --model encoder --num_epochs 1 --save_dir run",
    "evaluate --model_path run/model_best --test_path data/dev.jsonl --report report.html",
    "export --model_path run/model_best --output export",
    "extract texts.txt --lines --model planted --schema a --output results.jsonl",
    "graph results.jsonl --output graph.graphml",
    "distill --teacher planted --schema a --unlabelled texts.txt --lines --num_epochs 1 --save_dir student",
    "serve --model export --graph graph.graphml --port 0",
]


def test_with_local_models_no_command_sends_a_packet(encoder, planted, tmp_path):
    require_namespace()
    (tmp_path / "in.jsonl").write_bytes(b"\n".join((ROOT / "data/expenses.jsonl").read_bytes().splitlines()[:8]))
    (tmp_path / "texts.txt").write_text("".join(f"ann met <{number}>\n" for number in range(20)))
    (tmp_path / "encoder").symlink_to(encoder)
    (tmp_path / "planted").symlink_to(planted)
    as_by_default = {name: value for name, value in os.environ.items() if not name.endswith(("OFFLINE", "TELEMETRY"))}
    line = [*ON_LOOPBACK, sys.executable, "-c", SCRIPT, *COMMANDS]
    subprocess.run(line, cwd=tmp_path, env=as_by_default | {"PYTHONPATH": str(ROOT)}, check=True, timeout=600)
    commands, control = (ip_counts((tmp_path / name).read_text()) for name in ("commands", "control"))
    assert (commands["OutNoRoutes"], commands["OutRequests"]) == (0, 0)
    assert control["OutRequests"] > 0
