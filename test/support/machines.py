"""Two machines on a wire, made of namespaces. Nothing in them can reach a real network."""

import shutil
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path


class Machine:
    """Its own network, shared memory and identity, so that DDS takes it for another host."""

    def __init__(self, folder, address):
        self.address = address
        identity = folder / f"machine-{address}"
        identity.write_text(uuid.uuid4().hex + "\n")
        script = (
            "mount -t tmpfs shm /dev/shm && ip link set lo up && "
            f"{{ [ ! -e /etc/machine-id ] || mount --bind {identity} /etc/machine-id; }} && "
            # IPv6 would announce each interface by itself.
            "{ echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6; echo ready; exec cat; }"
        )
        self._keeper = subprocess.Popen(
            ["unshare", "--net", "--mount", "sh", "-c", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._keeper.stdout.readline() == b"ready\n"
        self.pid = str(self._keeper.pid)
        self.enter = ["nsenter", "--target", self.pid, "--net", "--mount", f"--wd={Path.cwd()}"]

    @staticmethod
    def can_exist():
        tools = all(map(shutil.which, ("unshare", "nsenter", "ip")))
        probe = ["unshare", "--net", "--mount", "true"]
        return tools and subprocess.run(probe, capture_output=True).returncode == 0

    def ip(self, words):
        subprocess.run([*self.enter, "ip", *words.split()], check=True)

    def packets_sent(self):
        table = Path(f"/proc/{self.pid}/net/dev").read_text()
        return int(table.partition("wire:")[2].split()[9])

    def close(self):
        self._keeper.communicate()


@contextmanager
def two_machines(folder):
    """Each is the other's gateway, so a packet for anywhere at all shows on the wire."""
    first, second = Machine(folder, "10.77.0.1"), Machine(folder, "10.77.0.2")
    try:
        first.ip(f"link add wire type veth peer name wire netns {second.pid}")
        for machine, other in ((first, second), (second, first)):
            machine.ip(f"address add {machine.address}/24 dev wire")
            machine.ip("link set wire up")
            machine.ip(f"route add default via {other.address}")
        yield first, second
    finally:
        first.close()
        second.close()
