"""A UCX client that is no rank calls on a job of this test, over loopback."""

import unittest
from pathlib import Path

from network_jobs import NetworkTest, program

CALLER = program("network/caller")


class Key(NetworkTest):
    def start_job(self):
        job = self.start("-n", "2", "-t", "1", "--transport", "tcp", CALLER)
        key, target = job.stdout.readline().split()
        return job, int(key), target

    def call(self, key, target, style):
        return self.start(str(key), target, style, program=CALLER)

    def dismiss(self, client):
        client.kill()
        client.wait()

    def assert_hears_only_the_key(self, job, key, target):
        client = self.call(key, target, "once")
        result = self.finish(job)
        self.dismiss(client)
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "greetings: 1\n", ""))

    def test_strangers_are_ignored_whether_they_die_or_linger(self):
        job, key, target = self.start_job()
        dying, lingering = (self.call(wrong, target, "everything") for wrong in (key ^ 1, key ^ 2**63))
        self.assertEqual([client.stdout.readline() for client in (dying, lingering)], ["sent\n"] * 2)
        self.dismiss(dying)
        self.assert_hears_only_the_key(job, key, target)
        self.dismiss(lingering)

    def test_each_job_has_its_own_key_which_ps_does_not_show(self):
        jobs = [self.start_job() for _ in range(2)]
        self.assertNotEqual(jobs[0][1], jobs[1][1])
        for pid in self.processes():
            shown = b"".join(Path(f"/proc/{pid}/{name}").read_bytes() for name in ("cmdline", "environ"))
            for _, key, _ in jobs:
                self.assertNotRegex(shown.lower(), f"{key}|{key:x}".encode())
        for job in jobs:
            self.assert_hears_only_the_key(*job)


unittest.main()
