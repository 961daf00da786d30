"""Runs cosmology with gas on several processes under chaos, killing and restarting it at random. Then runs
the same steps unbroken. Every output and log row must have the same bits, memory must stay flat, and no
process or file may be left. WHIMGRAV and WHIMRUN name the programs (default: from PATH), and TEST_DEVICE the
device.
"""

import argparse
import filecmp
import os
import random
import re
import shutil
import signal
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from gas_box import DEVICE, WHIMGRAV, WHIMRUN, make_box
from job import Failed, Job, Usage, descendants, require, send


class Round(NamedTuple):
    format: str
    processes: int
    share: float  # of the time


ROUNDS = [Round("tipsy", 3, 0.6), Round("nchilada", 2, 0.2), Round("swift", 4, 0.2)]
CHECKPOINT_INTERVAL, OUTPUT_INTERVAL = 5, 7
ENDLESS = 999_999
MOMENTS = ["start", "step", "checkpoint", "output"]
VICTIMS = ["rank", "launcher", "all"]
# A job that leaks nothing still varies: buffers follow the clustering, UCX takes 2 MiB when a worker first
# needs a certain pool, and a thread finishes each snapshot.
SLACK = Usage(kibibytes=1024 + 2048, mappings=8, descriptors=2, threads=1)
# The worker that gets more messages than it sends keeps their blocks, a few a step, until its pool is full.
POOL_KIBIBYTES, STEPS_TO_FILL_POOLS = 1600, 3000
FEWEST_SAMPLES = 40
EXPECTED_ERRORS = r"whimrun: |whimbrel: rank \d+: UCX cannot "  # a rank may notice that its peer has gone


class Soak:
    def __init__(self, plan, folder, side, seed):
        self.plan = plan
        self.draws = random.Random(f"{seed} {plan.format}")
        self.broken, self.whole = folder / "broken", folder / "whole"
        self.broken.mkdir(parents=True)
        self.whole.mkdir()
        self.parameters = make_box(folder, side, seed)
        self.saved_step = 0  # of the last checkpoint that a job reported
        self.kills, self.drafts_hit = Counter(), Counter()

    def launch(self, folder, *arguments, threads=None):
        layout = f"-n {self.plan.processes} -t {threads or self.draws.choice([1, 1, 2])}"
        layout += f" --chaos {self.draws.getrandbits(32)} --transport {self.draws.choice(['shm', 'tcp'])}"
        fixed = f"--device {DEVICE} achOutFormat={self.plan.format}"
        fixed += f" -oc {CHECKPOINT_INTERVAL} -oi {OUTPUT_INTERVAL}"
        command = [WHIMRUN, *layout.split(), WHIMGRAV, *fixed.split(), str(self.parameters), *arguments]
        with open(folder.parent / "history", "a") as history:
            print(folder.name, *command, file=history)
        return Job(command, folder)

    def start_or_restart(self):
        """As the job script in doc/restarts.md does."""
        has_checkpoint = any(self.broken.glob("run.chk/*[0-9]"))
        return self.launch(self.broken, "--restart" if has_checkpoint else "+overwrite", "-n", str(ENDLESS))

    def drafts(self, kind):
        folder = self.broken / "run.chk" if kind == "checkpoint" else self.broken
        return {name for name in (os.listdir(folder) if folder.exists() else []) if ".partial" in name}

    def await_moment(self, job, moment):
        draws = self.draws
        if moment == "start":
            time.sleep(0.002 * 300 ** draws.random())
            return
        interval = {"checkpoint": CHECKPOINT_INTERVAL, "output": OUTPUT_INTERVAL}.get(moment, 1)
        steps = job.steps()
        for _ in range(int(40 ** draws.random())):
            next(steps, None)
        began = time.monotonic()
        next(steps, None)
        if moment == "step":
            time.sleep(draws.random() * (time.monotonic() - began))
            return
        old = self.drafts(moment)
        next((step for step in steps if step % interval == 0), None)
        # It may be over before it is seen, and then the next line comes.
        while self.drafts(moment) <= old and not job.read(0.0002):
            pass
        time.sleep(draws.choice([0, 0.001, 0.01]) * draws.random())

    def kill(self, job, victim, number):
        """Returns the statuses that the launcher may end with."""
        if victim == "rank":
            while len(ranks := job.ranks()) < self.plan.processes and job.launcher.poll() is None:
                time.sleep(0.001)
            if not ranks:
                raise Failed(f"the job ended by itself:\n{job.finish()[1]}")
            send([self.draws.choice(ranks)], number)
            # SIGTERM is an orderly stop, once there is something to save.
            return {128 + number, 0} if number == signal.SIGTERM else {128 + number}
        send(descendants() if victim == "all" else [job.launcher.pid], number)
        return {-number}

    def check_progress(self, output):
        """No checkpoint that was reported may be lost."""
        step = 0
        if restart := re.search(r"^Restart: +from step (\d+)", output, re.MULTILINE):
            step = int(restart[1])
        for line in output.splitlines():
            if line.startswith("Layout:"):
                require(step >= self.saved_step, f"went back from step {self.saved_step} to {step}")
            elif line.startswith("Step "):
                step = int(line.split()[1].split("/")[0])
            elif line.startswith("Saved a checkpoint"):
                self.saved_step = step

    def live_once(self):
        draws = self.draws
        moment, victim = draws.choice(MOMENTS), draws.choice(VICTIMS)
        number = draws.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM])
        before = {kind: self.drafts(kind) for kind in ("checkpoint", "output")}
        with self.start_or_restart() as job:
            self.await_moment(job, moment)
            expected = self.kill(job, victim, number)
            status, errors = job.finish()
        event = f"{number.name} to {victim} in {moment}"
        with open(self.broken.parent / "history", "a") as history:
            print(f"{event}: status {status}\n{job.output[-200:]}{errors}", file=history)
        require(status in expected, f"{event} gave status {status}:\n{errors}")
        strange = [line for line in errors.splitlines() if not re.match(EXPECTED_ERRORS, line)]
        require(not strange, f"after {event} the job said:\n{errors}")
        if number == signal.SIGTERM and moment != "start":
            require("Stopped by SIGTERM" in job.output, f"{event} did not save the run:\n{errors}")
        self.check_progress(job.output)
        self.kills[number.name] += 1
        self.drafts_hit.update(kind for kind, old in before.items() if self.drafts(kind) - old)

    def run_broken(self, seconds):
        """Returns the last step."""
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self.live_once()
        with self.start_or_restart() as job:
            # Killed jobs may have written snapshots beyond their checkpoints, and the run must pass those.
            names = (re.match(r"run\.(\d+)", name) for name in os.listdir(self.broken))
            farthest = max((int(name[1]) for name in names if name), default=0)
            next((step for step in job.steps() if step > farthest), None)
            (self.broken / "STOP").touch()
            self.finish_cleanly(job)
        self.check_progress(job.output)
        return self.saved_step

    def run_whole(self, last_step):
        """Returns the usage after each step."""
        samples = []
        with self.launch(self.whole, "-n", str(last_step), threads=2) as job:
            for step in job.steps():
                try:
                    samples += [job.usage()] if step < last_step else []
                except (OSError, KeyError):  # it has run ahead, and ended
                    break
            self.finish_cleanly(job)
        return samples

    @staticmethod
    def finish_cleanly(job):
        status, errors = job.finish()
        require(status == 0 and not errors, f"a job that was left alone gave status {status}:\n{errors}")

    def compare(self):
        """Returns how many files are the same."""
        broken, whole = (
            {path.relative_to(folder) for path in folder.rglob("*") if "run.chk" not in path.parts}
            for folder in (self.broken, self.whole)
        )
        require(broken == whole, f"only one of the runs has {sorted(map(str, broken ^ whole))[:10]}")
        kept = os.listdir(self.broken / "run.chk")
        require(len(kept) <= 2 and not self.drafts("checkpoint"), f"run.chk holds {kept}")
        files = sorted(path for path in whole - {Path("run.log")} if (self.whole / path).is_file())
        for path in files:
            require(filecmp.cmp(self.broken / path, self.whole / path, shallow=False), f"{path} differs")
        require(log_rows(self.broken) == log_rows(self.whole), "the logs differ")
        return len(files)


def log_rows(folder):
    """Without the wall times."""
    lines = (folder / "run.log").read_text().splitlines()
    return [line.split()[:-1] for line in lines if not line.startswith("#")]


def check_flat(samples, processes):
    """The first quarter is for warming up. Returns a line for the report."""
    if len(samples) < FEWEST_SAMPLES:
        return "too few steps to judge memory"
    quarter = len(samples) // 4
    medians = [
        Usage(*map(statistics.median_low, zip(*samples[i * quarter : (i + 1) * quarter], strict=True)))
        for i in range(4)
    ]
    report = "by quarter: " + "; ".join(
        f"{name} {' '.join(str(getattr(median, name)) for median in medians)}" for name in Usage._fields
    )
    allowed = SLACK
    if quarter < STEPS_TO_FILL_POOLS:
        allowed = SLACK._replace(kibibytes=SLACK.kibibytes + processes * POOL_KIBIBYTES)
        report += "; pools may still be filling"
    is_flat = all(late <= early + more for early, late, more in zip(*medians[1::2], allowed, strict=True))
    require(is_flat, f"the unbroken run grows, {report}")
    return report


def shared_memory():
    """The files, and the segments that no process is using. UCX tests its memory hooks on a segment of one
    page as it starts, and a kill can leave that."""
    segments = [line.split() for line in Path("/proc/sysvipc/shm").read_text().splitlines()[1:]]
    unused = [row[1] for row in segments if row[6] == "0" and int(row[3]) != os.sysconf("SC_PAGESIZE")]
    return set(Path("/dev/shm").iterdir()) | {f"segment {number}" for number in unused}


def soak_round(plan, folder, options):
    before = shared_memory()
    soak = Soak(plan, folder, options.grid, options.seed)
    last_step = soak.run_broken(60 * options.minutes * plan.share)
    kills, hit = soak.kills, soak.drafts_hit
    print(f"{plan.format} on {plan.processes} processes: {last_step} steps")
    print(f"  {kills['SIGKILL']} SIGKILLs and {kills['SIGTERM']} SIGTERMs", end=", ")
    print(f"which cut short {hit['checkpoint']} checkpoints and {hit['output']} outputs")
    began = time.monotonic()
    samples = soak.run_whole(last_step)
    (folder / "usage").write_text("".join(f"{' '.join(map(str, sample))}\n" for sample in samples))
    print(f"  unbroken in {time.monotonic() - began:.0f} s: the log and {soak.compare()} files are the same")
    print(f"  {check_flat(samples, plan.processes)}")
    if left := shared_memory() - before:
        time.sleep(1)  # another program's may be on their way out
        left &= shared_memory()
    require(not left, f"shared memory was left: {left}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--minutes", type=float, default=30, help="of kills; unbroken runs follow (default 30)"
    )
    parser.add_argument("--seed", type=int, default=random.getrandbits(20), help="default: any")
    parser.add_argument("--grid", type=int, default=12, help="particles along each side (default 12)")
    parser.add_argument("--format", choices=[plan.format for plan in ROUNDS], help="only the round with it")
    parser.add_argument("--keep", action="store_true", help="keep the runs' files even if they pass")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    folder = Path(tempfile.mkdtemp(prefix="soak-", dir=".")).resolve()
    print(f"Seed {options.seed}, in {folder}")
    chosen = [plan._replace(share=1) for plan in ROUNDS if plan.format == options.format]
    try:
        for plan in chosen or ROUNDS:
            soak_round(plan, folder / plan.format, options)
    except Failed as failure:
        sys.exit(f"FAIL with --seed {options.seed}: {failure}\nThe jobs are listed in {folder}/*/history")
    if not options.keep:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
