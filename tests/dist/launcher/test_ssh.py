"""Two hosts for real: an sshd each, in network, UTS and IPC namespaces joined by a veth pair.

The test first moves into namespaces of its own, so its mounts, links and servers vanish with it."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from jobs import FOREVER, WHIMRUN, shell
from remote_jobs import RemoteJobTest

SKIPPED = 77
SSHD = "/usr/sbin/sshd"
ADDRESSES = {"alpha": "192.0.2.1", "beta": "192.0.2.2"}
EXAMPLES = Path(os.environ["BUILD_DIR"], "examples")
ISOLATE = ["unshare", "--net", "--mount", "--uts", "--ipc", "--pid", "--kill-child", "--mount-proc"]
KEYS = Path("/run/keys")


def run(command):
    subprocess.run(shlex.split(command), check=True)


def enter_namespaces():
    if os.environ.pop("SSH_TEST_IS_ISOLATED", None):
        return
    installed = all(map(shutil.which, [SSHD, "ssh", "ip", "unshare"]))
    probe = [*ISOLATE, "ip", "link", "add", "type", "veth"]
    if not installed or subprocess.run(probe).returncode != 0:
        print("needs ssh, sshd, ip and the privilege to make namespaces")
        sys.exit(SKIPPED)
    os.execvp(ISOLATE[0], [*ISOLATE, "env", "SSH_TEST_IS_ISOLATED=1", sys.executable, *sys.argv])


def start_server(host, address):
    (KEYS / host).write_text(f"""
        ListenAddress {address}
        HostKey {KEYS}/key
        AuthorizedKeysFile {KEYS}/key.pub
        StrictModes no
        PidFile {KEYS}/{host}.pid
        AcceptEnv JOB_TEST_MARK UCX_MEM_EVENTS
        SetEnv HOME={KEYS}
    """)
    run(f"ip -n {host} address add {address}/24 dev wire")
    run(f"ip -n {host} link set lo up")
    run(f"ip -n {host} link set wire up")
    script = f"echo {host} >/proc/sys/kernel/hostname && {SSHD} -f {KEYS}/{host}"
    run(f"ip netns exec {host} unshare --uts --ipc sh -c '{script}'")


def is_ready(host):
    """UCX ignores a link until the kernel calls it running, which can be a second after it is set up."""
    link = subprocess.check_output(["ip", "-n", host, "link", "show", "wire"], text=True)
    return "state UP" in link and (KEYS / f"{host}.pid").exists()


def setUpModule():
    run("mount -t tmpfs tmpfs /run")
    KEYS.mkdir()
    Path("/run/sshd").mkdir()
    run(f"ssh-keygen -q -t ed25519 -N '' -f {KEYS}/key")
    (KEYS / "known").write_text("* " + (KEYS / "key.pub").read_text())
    for host in ADDRESSES:
        run(f"ip netns add {host}")
    run("ip link add wire netns alpha type veth peer name wire netns beta")
    for host, address in ADDRESSES.items():
        start_server(host, address)


class Ssh(RemoteJobTest):
    def setUp(self):
        super().setUp()
        self.wait_until(lambda: all(map(is_ready, ADDRESSES)))
        config = self.folder / "ssh_config"
        config.write_text(
            f"""IdentityFile {KEYS}/key
                UserKnownHostsFile {KEYS}/known
                BatchMode yes
                KexAlgorithms curve25519-sha256
                SetEnv JOB_TEST_MARK={self.mark}
                SendEnv UCX_MEM_EVENTS
            """
            + "".join(f"Host {host}\nHostName {address}\n" for host, address in ADDRESSES.items())
        )
        self.remote_shell = shlex.join(["ssh", "-F", str(config)])

    def start(self, *arguments, **options):
        return super().start("netns", "exec", "alpha", WHIMRUN, *arguments, program="ip", **options)

    def test_ranks_run_on_their_hosts(self):
        script = 'echo "$WHIM_RANK $HOSTNAME $PWD $0 $(cat)"'
        job = self.start(*self.on("alpha beta"), *shell(script), 'it\'s  "so"', cwd=self.folder)
        lines = sorted(self.finish(job, "input").stdout.splitlines())
        common = f'{self.folder.resolve()} it\'s  "so"'
        self.assertEqual(lines, [f"0 alpha {common} input", f"1 beta {common} "])

    def test_an_example_gives_the_answer_that_it_gives_on_one_host(self):
        heat = str(EXAMPLES / "heat")
        expected = self.output_of("-t", "1", heat)
        self.assertIn("units of heat", expected)
        for ranks, options in [(2, []), (4, ["-t", "1"]), (2, ["-t", "2", "--transport", "tcp"])]:
            with self.subTest(ranks=ranks, options=options):
                self.assertEqual(self.output_of(*self.on("alpha beta", ranks), *options, heat), expected)

    def test_shared_memory_is_refused(self):
        result = self.run_job(*self.on("alpha beta"), "--transport", "shm", str(EXAMPLES / "hello"))
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("needs all ranks on one host", result.stderr)

    def test_a_dead_rank_is_named(self):
        result = self.run_job(
            *self.on("alpha beta"), *shell(f"((WHIM_RANK)) && kill -KILL $$; exec {FOREVER}")
        )
        self.assert_fails(result, 137, "rank 1 on beta was killed by signal 9")

    def test_a_refused_connection_is_shown(self):
        self.remote_shell += " -p 23"
        result = self.run_job(*self.on("beta"), "true")
        self.assert_fails(result, 255, r"Connection refused\s+whimrun: cannot start on host beta: .*: ssh -F")

    def test_ctrl_c_leaves_nothing(self):
        job = self.start_ready(*self.on("alpha beta"), script="trap '' TERM")
        os.killpg(job.pid, signal.SIGINT)
        result = self.finish(job)
        self.assertEqual((result.returncode, result.stderr, self.processes()), (-signal.SIGINT, "", []))

    def test_killing_the_launcher_and_its_shells_leaves_nothing(self):
        job = self.start_ready(*self.on("alpha beta"), script="trap '' TERM")
        os.killpg(job.pid, signal.SIGKILL)
        self.wait_until(lambda: not self.processes())

    def test_a_cut_link_ends_the_job_on_both_sides(self):
        job = self.start_ready("--host-timeout", "3", *self.on("alpha beta"))
        run("ip -n beta link set wire down")
        self.addCleanup(run, "ip -n beta link set wire up")
        self.addCleanup(run, "ip -n alpha neighbour flush dev wire")
        self.assert_fails(self.finish(job), 1, "lost host beta: the remote shell was silent for 3 s")
        self.wait_until(lambda: not self.processes())


enter_namespaces()
unittest.main(verbosity=2)
