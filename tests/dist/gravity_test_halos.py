"""whimgrav halos, against a search through all pairs."""

from typing import Any

import numpy as np
from gravity_support import Snapshot, WhimgravCase, main, make_snapshot

OUTPUTS = ["input.grp", "input.halos", "input.hmf"]


def wrapped(offsets: np.ndarray, box: float) -> np.ndarray:
    return offsets - box * np.round(offsets / box) if box else offsets


def grow_groups(pos: np.ndarray, length: float, box: float) -> tuple[list[np.ndarray], np.ndarray]:
    """The groups, largest first, and the positions with each group in one piece."""
    unwrapped, left, groups = pos.copy(), np.arange(len(pos)), []
    while len(left):
        group, left = [left[0]], left[1:]
        for member in group:
            offsets = wrapped(pos[left] - pos[member], box)
            near = (offsets**2).sum(axis=1) <= length**2
            unwrapped[left[near]] = unwrapped[member] + offsets[near]
            group += list(left[near])
            left = left[~near]
        groups.append(np.array(group))
    return sorted(groups, key=lambda group: -len(group)), unwrapped


def moving(pos: Any) -> Snapshot:
    rng = np.random.default_rng(4)
    return make_snapshot(pos, rng.normal(size=(len(pos), 3)), rng.uniform(1, 3, len(pos)), 0.01, "double")


def clumps(count: int, seed: int) -> np.ndarray:
    """Of many sizes and densities in a box of side 10, the largest on its corner and one at its middle."""
    rng = np.random.default_rng(seed)
    centres = np.vstack([[5, 5, 5], [0, 0, 0], rng.uniform(-5, 5, (38, 3))])
    homes = (40 * rng.random(count) ** 2.5).astype(int)
    return wrapped(centres[homes] + rng.normal(size=(count, 3)) * rng.lognormal(-2, 1.3, (count, 1)), 10)


class Halos(WhimgravCase):
    def find(self, arguments: str, **layout: Any) -> tuple[np.ndarray, np.ndarray]:
        """The catalogue's rows, and each particle's halo."""
        self.succeed(f"halos input --overwrite {arguments}", **layout)
        lines = (self.folder / "input.halos").read_text().splitlines()
        rows = np.array([line.split() for line in lines if line[0] != "#"], float).reshape(-1, 12)
        count, *numbers = map(int, (self.folder / "input.grp").read_text().split())
        self.assertEqual(count, len(numbers))
        return rows, np.array(numbers)

    def check(self, snapshot: Snapshot, length: float, box: float = 0, least: int = 1) -> None:
        self.compare(snapshot, *grow_groups(snapshot["pos"], length, box), length, box, least)

    def compare(
        self,
        snapshot: Snapshot,
        groups: list[np.ndarray],
        pos: np.ndarray,
        length: float,
        box: float,
        least: int,
    ) -> None:
        self.save(snapshot)
        mass, vel = snapshot["mass"], snapshot["vel"]
        numbers, rows = np.zeros(len(pos)), []
        for number, group in enumerate((group for group in groups if len(group) >= least), 1):
            numbers[group] = number
            both = np.hstack([pos[group], vel[group]])
            mean = np.average(both, 0, mass[group])
            spreads = np.average((both - mean) ** 2, 0, mass[group]).reshape(2, 3).sum(axis=1) ** 0.5
            rows.append(
                [number, len(group), mass[group].sum(), *wrapped(mean[:3], box), *mean[3:], *spreads, 0]
            )
        for processes in (1, 3):
            found = self.find(
                f"--length {length} --box {box} --members {least}", processes=processes, threads=2
            )
            np.testing.assert_array_equal(found[1], numbers, f"{processes} processes")
            np.testing.assert_allclose(found[0], rows, 1e-8, 1e-6, err_msg=f"{processes} processes")

    def test_clumps_in_a_box(self) -> None:
        self.check(moving(clumps(5000, 1)), 0.1, box=10, least=5)

    def test_open_space_far_from_the_origin(self) -> None:
        self.check(moving(clumps(1500, 2) + 1e8), 0.15)

    def test_a_lattice_links_at_exactly_its_spacing(self) -> None:
        lattice = moving(np.indices((8, 8, 8)).reshape(3, -1).T * [1, 1, 2])
        self.check(lattice, 1)
        self.assertEqual(len(self.find("--length 0.99999999999 --members 2", processes=2)[0]), 0)

    def test_piles_of_coincident_particles(self) -> None:
        self.check(moving(np.repeat(clumps(300, 3), [200, 33, 32, *[1] * 297], axis=0)), 0.2, box=10)

    def test_a_filament_longer_than_half_the_box(self) -> None:
        for count in (400, 40000):
            along = np.linspace(1, 10, count)
            pos = np.column_stack([along, 4 * np.sin(along), -along])
            self.compare(moving(wrapped(pos, 10)), [np.arange(count)], pos, 0.2, 10, 1)

    def test_a_ring_around_the_box_is_marked(self) -> None:
        self.save(moving(np.linspace([0, 0, 0], [10, 0, 0], 200)))
        self.assertEqual(self.find("--length 0.1 --box 10", processes=2)[0][:, [1, 11]].tolist(), [[200, 1]])

    def test_defaults_and_the_mass_function(self) -> None:
        self.save(moving(clumps(3000, 5)))
        rows, numbers = self.find("--box 10")
        edges, counts, per_volume = np.loadtxt(self.folder / "input.hmf").T
        np.testing.assert_allclose(np.diff(np.log10(edges)), 0.1, 1e-6)
        np.testing.assert_array_equal(counts, (rows[:, 2] >= edges[:, None]).sum(axis=1))
        np.testing.assert_allclose(per_volume, counts / 1000)
        self.assertEqual((counts[0], counts[-1] > 0), (len(rows), True))
        self.succeed(f"halos input -o same --binary --box 10 --members 20 --length {2 / 3000 ** (1 / 3)}")
        np.testing.assert_array_equal(np.fromfile(self.folder / "same.grp", ">i4"), [3000, *numbers])

    def test_same_bits_for_any_threads_and_message_order(self) -> None:
        self.save(moving(clumps(20000, 6)))
        results = []
        for threads, chaos in ((1, 0), (3, 7)):
            self.succeed("halos input --box 10 --overwrite", processes=2, threads=threads, chaos=chaos)
            results.append([(self.folder / name).read_bytes() for name in OUTPUTS])
        self.assertEqual(*results)

    def test_no_particles(self) -> None:
        self.save(moving(np.zeros((0, 3))))
        self.assertEqual([len(part) for part in self.find("--box 1", processes=2)], [0, 0])

    def test_refusals(self) -> None:
        self.save(moving(np.linspace([0, 0, 0], [10, 0, 0], 50)))
        self.refuse("halos input", "no mean spacing", "--length")
        self.refuse("halos input -b 0.2 --length 1", "give one")
        self.refuse("halos input --length 0", "--length")
        self.refuse("halos input --box 1", "outside the box")
        self.refuse("halos input --length 1 -o absent/out", "absent/out")
        self.assertEqual(self.files(), ["input"])
        self.succeed("halos input --length 1")
        self.refuse("halos input --length 1", "exists already")
        self.assertEqual(self.files(), ["input", *OUTPUTS])


if __name__ == "__main__":
    main()
