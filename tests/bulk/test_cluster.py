"""A real, local Ray, in a network that has only loopback."""

import os
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.bulk.commands import command, extract, kill_after, varied_rows, write_rows
from tests.loopback import ON_LOOPBACK, ip_counts, require_namespace

TWO_CORES = "from uie.bulk import ray_start; ray_start.usable_cores = lambda: 2"  # two workers on any machine


def titles(driver):
    found = {}
    for process in driver.children(recursive=True):
        with suppress(psutil.Error):
            found[process] = " ".join(process.cmdline())
    return found


def test_ray_finishes_a_killed_job_as_one_process_would_though_its_workers_are_killed(noisy, tmp_path):
    require_namespace()
    path = write_rows(tmp_path / "in.jsonl", varied_rows(10_000))
    job = [path, "--model", noisy, "--schema", "city", "--num_threads", 1]
    assert extract(*job, "--output", tmp_path / "whole.jsonl") == 1
    job += ["--output", tmp_path / "out.jsonl"]
    kill_after(600, *job)
    lines = tmp_path / "out.jsonl.unfinished/lines"
    left = lines.stat().st_size

    with (tmp_path / "log").open("wb") as log:
        words = command(*job, "--ray", before=TWO_CORES)
        driver = psutil.Popen(
            [*ON_LOOPBACK, *words], stdout=log, stderr=log, env=os.environ | {"RAY_ADDRESS": "127.0.0.1:1"}
        )
    try:
        while lines.stat().st_size <= left:
            assert driver.poll() is None, (tmp_path / "log").read_text()
            time.sleep(0.01)
        running = titles(driver)
        killed = [process for process, title in running.items() if title.startswith("ray::MapWorker")]
        for worker in killed:
            worker.kill()
        assert killed and lines.stat().st_size < (tmp_path / "whole.jsonl").stat().st_size / 2

        assert not any("dashboard.py" in title for title in running.values())
        assert ip_counts(Path(f"/proc/{driver.pid}/net/snmp").read_text())["OutNoRoutes"] == 0
        sockets = [
            line.split()
            for name in ("tcp", "tcp6")
            for line in Path(f"/proc/{driver.pid}/net/{name}").read_text().splitlines()
        ]
        listening = {words[1].partition(":")[0] for words in sockets if words[3] == "0A"}
        assert listening and all(address.endswith("0100007F") for address in listening)  # 127.0.0.1
        assert driver.wait(600) == 1
    finally:
        with suppress(psutil.Error):
            driver.kill()
    assert (tmp_path / "out.jsonl").read_bytes() == (tmp_path / "whole.jsonl").read_bytes()
    said = (tmp_path / "log").read_text()
    assert "Resuming after 600 records" in said and "Bad records: 25 of 10,000" in said and "Traceback" not in said
