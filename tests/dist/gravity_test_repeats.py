"""The same input, process count and device give the same bits, also while pieces move."""

import hashlib

import numpy as np
from gravity_support import Snapshot, WhimgravCase, cluster, main, make_snapshot, timings


def lopsided(count: int) -> Snapshot:
    """A slab of which one corner is so soft that its particles all meet in pairs."""
    pos = np.random.default_rng(3).random((count, 3)) * [6, 1, 1]
    return make_snapshot(pos, 0, 1 / count, np.where((pos[:, 0] < 2.5) & (pos[:, 1] < 0.4), 1, 0.002))


class Repeats(WhimgravCase):
    def results(self, processes: int, threads: int, chaos: int) -> tuple[list[str], list[list[str]]]:
        output = self.succeed(
            "-I input -o run -n 2 -dt 0.04 -eta 0.15 -oi 1 +dp +dv -v 1 bDoAccOutput=1 +overwrite",
            processes=processes,
            threads=threads,
            chaos=chaos,
        )
        for step in timings(output, "step"):
            self.assertLess(step["active"], step["evaluations"] * 5000, "the run should use several rungs")
        digests = [
            hashlib.sha256(path.read_bytes()).hexdigest() for path in sorted(self.folder.glob("run.0*"))
        ]
        self.assertEqual(len(digests), 4)
        lines = (self.folder / "run.log").read_text().splitlines()
        return digests, [line.split()[:-1] for line in lines if not line.startswith("#")]

    def check(self, processes: int) -> None:
        self.save(cluster(5000))
        expected = self.results(processes, threads=2, chaos=0)
        for threads, chaos in ((2, 0), (1, 0), (3, 0), (2, 1), (1, 2), (3, 3)):
            with self.subTest(threads=threads, chaos=chaos):
                self.assertEqual(self.results(processes, threads, chaos), expected)

    def test_one_process(self) -> None:
        self.check(1)

    def test_two_processes(self) -> None:
        self.check(2)

    def test_three_processes(self) -> None:
        self.check(3)


class Balancing(WhimgravCase):
    def test_pieces_move_until_the_counted_work_is_even(self) -> None:
        outcomes = []
        for threads, chaos in ((1, 0), (2, 1), (3, 2)):
            end, acc, steps = self.forces_after(
                lopsided(8000), 3, "-dt 0.001", processes=4, threads=threads, chaos=chaos
            )
            self.assertGreater(steps[0]["moved"], 0)
            self.assertLess(steps[-1]["imbalance"], 1.08)
            outcomes.append((end.to_bytes(), [(step["imbalance"], step["moved"]) for step in steps]))
        self.assertTrue(outcomes[0] == outcomes[1] == outcomes[2])
        self.assert_accurate(end, acc, end["phi"])
        np.testing.assert_array_equal(end["soft"], lopsided(8000)["soft"])
        (first,) = timings(self.succeed("-I input -o first -n 0 -v 1", processes=4, threads=1), "first")
        self.assertGreater(first["imbalance"], 1.5)

    def test_any_number_of_pieces_shares_the_work(self) -> None:
        for pieces in (3, 4, 100):
            with self.subTest(pieces=pieces):
                *_, steps = self.forces_after(
                    lopsided(4000), 3, f"-dt 0.001 -p {pieces}", processes=3, threads=1
                )
                self.assertLess(steps[-1]["imbalance"], 1.08)


if __name__ == "__main__":
    main()
