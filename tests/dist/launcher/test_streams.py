"""What becomes of the ranks' stdin, stdout and stderr."""

import collections
import os
import pty
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from jobs import DEADLINE, FOREVER, WHIMRUN, JobTest, shell


class Streams(JobTest):
    def test_streams_stay_apart(self):
        result = self.run_job("-n", "2", *shell("echo out; echo err >&2"))
        self.assertEqual((result.stdout, result.stderr), ("out\nout\n", "err\nerr\n"))

    def test_lines_written_in_pieces_stay_whole_and_in_order(self):
        script = 'for i in {1..500}; do printf "$WHIM_RANK"; printf " $i"; echo; done'
        numbers = collections.defaultdict(list)
        for line in self.output_of("-n", "4", *shell(script)).splitlines():
            rank, number = line.split(" ")
            numbers[rank].append(int(number))
        self.assertEqual(numbers, {rank: list(range(1, 501)) for rank in "0123"})

    def test_huge_lines_stay_whole_when_both_streams_share_a_pipe(self):
        script = """line() { head -c 3000000 /dev/zero | tr '\\0' "$1"; echo; }
                    line $WHIM_RANK & line $((WHIM_RANK + 2)) >&2; wait"""
        lines = self.sorted_lines_of("-n", "2", *shell(script), stderr=subprocess.STDOUT)
        self.assertEqual([(set(line), len(line)) for line in lines], [({digit}, 3000000) for digit in "0123"])

    def test_one_rank_is_passed_through_unchanged(self):
        size = 70_000_000  # more than whimrun holds of one line
        output = self.output_of("head", "-c", str(size), "/dev/zero")
        self.assertEqual((len(output), output.count("\0")), (size, size))

    def test_last_lines_without_a_newline_are_never_lost_or_joined(self):
        for _ in range(30):
            lines = self.sorted_lines_of("-n", "3", *shell('printf "end $WHIM_RANK"'))
            self.assertEqual(lines, ["end 0", "end 1", "end 2"])

    def test_lines_come_while_the_job_runs(self):
        job = self.start(*shell('echo question; read answer; echo "$answer"'))
        self.assertEqual(job.stdout.readline(), "question\n")
        self.assertEqual(self.finish(job, "yes\n").stdout, "yes\n")

    def test_only_rank_0_reads_stdin(self):
        job = self.start("-n", "3", *shell('echo "$WHIM_RANK:$(cat)"'))
        self.assertEqual(sorted(self.finish(job, "words").stdout.splitlines()), ["0:words", "1:", "2:"])

    def test_output_to_a_file(self):
        with tempfile.TemporaryFile("w+") as file:
            self.output_of("-n", "2", "seq", "50000", stdout=file)
            file.seek(0)
            self.assertEqual(collections.Counter(map(int, file)), dict.fromkeys(range(1, 50001), 2))

    def test_on_a_terminal(self):
        keyboard, terminal = pty.openpty()
        # Opening a terminal by name makes it the session's own, with job control.
        script = f'exec "$0" -n 2 bash -c "$1" <>{os.ttyname(terminal)} >&0 2>&0'
        rank = f'read word; echo "got <$word>"; {FOREVER}'
        job = self.start("-c", script, WHIMRUN, rank, program="bash")
        with open(keyboard, "r+b", buffering=0) as screen, open(terminal):
            screen.write(b"hello\n")
            shown = b""
            while b"got <hello>" not in shown or b"got <>" not in shown:
                shown += screen.read(100)
            screen.write(b"\x03")
            self.assertEqual(job.wait(DEADLINE), -signal.SIGINT)

    def test_a_reader_that_starts_after_the_ranks_have_gone_gets_everything(self):
        job = self.start("-n", "2", *shell("seq 50000; echo $$ >&2"))
        ranks = {int(job.stderr.readline()) for _ in range(2)}
        self.wait_until(lambda: ranks.isdisjoint(self.processes()))
        time.sleep(1.2)  # past the grace period, which must not cut the output short
        self.assertEqual(len(self.finish(job).stdout.splitlines()), 100000)
        self.assertEqual(job.returncode, 0)

    def test_a_stalled_reader_holds_back_the_writer(self):
        with tempfile.TemporaryDirectory() as folder:
            job = self.start(*shell("seq 2000000; touch written"), cwd=folder)
            time.sleep(0.5)
            self.assertFalse(Path(folder, "written").exists())
            self.assertTrue(self.finish(job).stdout == "".join(f"{i}\n" for i in range(1, 2000001)))

    def test_a_stalled_reader_hides_neither_a_failure_nor_a_signal(self):
        job = self.start("-n", "2", *shell("((WHIM_RANK)) && exec yes; sleep 0.3; exit 3"))
        self.assertRegex(job.stderr.readline(), "rank 0 .* status 3")
        job.terminate()
        self.assertEqual(job.wait(DEADLINE), -signal.SIGTERM)

    def test_a_closed_reader_ends_the_job_quietly(self):
        job = self.start("-n", "2", "yes")
        job.stdout.readline()
        job.stdout.close()
        self.assertEqual((job.wait(DEADLINE), job.stderr.read()), (128 + signal.SIGPIPE, ""))

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            result = self.run_job("echo", "lost", stdout=full)
        self.assert_fails(result, 1, "cannot write output: No space left")

    def test_closed_standard_streams(self):
        result = self.run_job(
            "-c", '"$0" sh -c "cat; echo out; echo err >&2" <&- >&-', WHIMRUN, program="bash"
        )
        self.assertEqual((result.returncode, result.stderr), (0, "err\n"))


unittest.main(verbosity=2)
