"""The same input, process count and device give the same bits."""

import hashlib

from gravity_support import WhimgravCase, cluster, main, timings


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


if __name__ == "__main__":
    main()
