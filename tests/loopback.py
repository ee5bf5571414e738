"""A network that has only loopback, for a process from which nothing may leave the machine."""

import shutil
import subprocess

import pytest

ON_LOOPBACK = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def require_namespace():
    if not shutil.which("unshare") or subprocess.run([*ON_LOOPBACK, "true"]).returncode:
        pytest.skip("needs `unshare` and `ip`, and the right to make a network namespace")


def ip_counts(snmp):
    """From /proc/PID/net/snmp. `OutNoRoutes` counts each try to reach an address outside the namespace."""
    names, values = (line.split()[1:] for line in snmp.splitlines()[:2])
    return dict(zip(names, map(int, values), strict=True))
