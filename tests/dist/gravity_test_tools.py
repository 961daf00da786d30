"""Initial conditions other than Plummer spheres, descriptions of snapshots, and pictures."""

import re
import struct
import zlib
from pathlib import Path

import numpy as np
from gravity_exact import direct_sum
from gravity_formats import FormatCase
from gravity_support import cluster, main, make_snapshot, read_snapshot
from scipy.integrate import quad, solve_ivp


def read_png(path: Path) -> np.ndarray:
    """The places in the palette, which grow with the density."""
    data, offset, chunks = path.read_bytes(), 8, {b"IDAT": b""}
    while offset < len(data):
        size, kind = struct.unpack_from(">I4s", data, offset)
        chunks[kind] = chunks.get(kind, b"") + data[offset + 8 : offset + 8 + size]
        offset += size + 12
    width, height = struct.unpack_from(">II", chunks[b"IHDR"])
    rows = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(height, width + 1)
    assert not rows[:, 0].any(), "the rows are filtered"
    return rows[:, 1:]


class Systems(FormatCase):
    def test_uniform_spheres_and_cubes(self) -> None:
        self.succeed("ic uniform -n 1e4 -o sphere")
        self.succeed("ic uniform -n 1e4 -o cube --shape cube --dispersion 0.3")
        sphere, cube = (read_snapshot(self.folder / name) for name in ("sphere", "cube"))
        even = np.linspace(0, 1, 10000)
        np.testing.assert_allclose(np.sort(np.linalg.norm(sphere["pos"], axis=1) ** 3), even, atol=0.02)
        np.testing.assert_allclose(np.sort(cube["pos"].T + 0.5), [even] * 3, atol=0.02)
        np.testing.assert_array_equal(sphere["vel"], 0)
        np.testing.assert_allclose(cube["vel"].std(axis=0), 0.3, rtol=0.03)

    def test_the_galaxies_are_in_equilibrium_and_on_their_orbit(self) -> None:
        self.succeed(
            "ic merger -n 6000 -o pair --ratio 0.5 --separation 1e4 --pericentre 50 --tilt1 0 --soft 0.1"
        )
        pair = read_snapshot(self.folder / "pair")
        centres, motions = [], []
        for members, total in ((pair["pos"][:, 0] < 0, 45), (pair["pos"][:, 0] > 0, 22.5)):
            mass, pos, vel = (pair[field][members] for field in ("mass", "pos", "vel"))
            self.assertAlmostEqual(mass.sum(), total, delta=1e-4)
            centres.append(np.average(pos, 0, mass))
            motions.append(np.average(vel, 0, mass))
            _, phi = direct_sum(make_snapshot(pos - centres[-1], 0, mass, 0.1), np.arange(len(mass)))
            self.assertAlmostEqual(
                mass @ ((vel - motions[-1]) ** 2).sum(axis=1) / (-mass @ phi / 2), 1, delta=0.1
            )
        self.assertAlmostEqual(centres[1][0] - centres[0][0], 1e4, delta=3)
        self.assertAlmostEqual(motions[1][0] - motions[0][0], -np.sqrt(2 * 67.5 / 1e4), delta=0.05)
        disc = pair.families["star"][600:2200]
        offsets = disc["pos"] - np.median(disc["pos"], axis=0)
        spins = np.cross(offsets, disc["vel"])[:, 2] / np.hypot(*offsets.T[:2])
        self.assertLess(offsets[:, 2].std(), 0.7)
        self.assertAlmostEqual(np.median(spins), 0.95, delta=0.15)
        self.assertIn("Done: 1 step", self.succeed("pair.param -n 1 -epsacc"))


class Zeldovich(FormatCase):
    GRID, BOX = 16, 200
    COMMAND = "ic zeldovich --grid 16 --box 200 --precision double --overwrite -o box"

    def setUp(self) -> None:
        super().setUp()
        self.rows = [f"{k:.6e} {50 / k**1.5:.6e}" for k in np.geomspace(1e-3, 10, 40)]
        (self.folder / "table").write_text("\n".join(self.rows))

    def waves(self, arguments: str, grid: int = GRID, **layout: int) -> tuple[np.ndarray, np.ndarray]:
        """The wave vectors in cycles, and the density contrast of each."""
        self.succeed(f"{self.COMMAND} --grid {grid} {arguments}", **layout)
        self.box = read_snapshot(self.folder / "box", "double")
        lattice = (np.indices([grid] * 3).reshape(3, -1).T + 0.5) / grid - 0.5
        self.displacements = self.box["pos"] - lattice
        modes = np.fft.fftn(self.displacements.T.reshape(3, *[grid] * 3), axes=(1, 2, 3)) / grid**3
        cycles = np.array(np.meshgrid(*[np.fft.fftfreq(grid, 1 / grid)] * 3, indexing="ij"))
        np.testing.assert_allclose(np.cross(cycles, modes, axis=0), 0, atol=1e-9, err_msg="the curl")
        kept = (np.abs(cycles) < grid / 2).all(axis=0) & cycles.any(axis=0)
        contrasts = (
            -2j * np.pi * (cycles * modes).sum(axis=0) * np.exp(-1j * np.pi * cycles.sum(axis=0) / grid)
        )
        return cycles[:, kept], contrasts[kept]

    def test_power_and_velocities_follow_linear_theory(self) -> None:
        matter, vacuum, a = 0.3, 0.5, 1 / 21
        cycles, contrasts = self.waves("--power table --fixed --omega 0.3 --lambda 0.5 --redshift 20")

        def rate2(a: float) -> float:
            return matter / a**3 + (1 - matter - vacuum) / a**2 + vacuum

        def slopes(log_a: float, growth: np.ndarray) -> list[float]:
            a = np.exp(log_a)
            drag = 2 - (1.5 * matter / a**3 + (1 - matter - vacuum) / a**2) / rate2(a)
            return [growth[1], 1.5 * matter / a**3 / rate2(a) * growth[0] - drag * growth[1]]

        (then, now), (speed, _) = solve_ivp(slopes, [-20, 0], [1, 1], t_eval=[np.log(a), 0], rtol=1e-9).y
        power = 50 / (2 * np.pi * np.linalg.norm(cycles, axis=0) / self.BOX) ** 1.5
        np.testing.assert_allclose(np.abs(contrasts) ** 2 * self.BOX**3, power * (then / now) ** 2, rtol=1e-4)
        rate = np.sqrt(8 * np.pi / 3 * rate2(a)) * speed / then
        np.testing.assert_allclose(self.box["vel"], rate * self.displacements, rtol=1e-6, atol=1e-12)
        self.assertAlmostEqual(self.box["mass"].sum(), matter, delta=1e-6)
        self.assertEqual(self.box.time, a)

    def test_amplitudes_are_gaussian_and_a_seed_keeps_its_waves(self) -> None:
        cycles, fixed = self.waves("--fixed")
        _, drawn = self.waves("", threads=1)
        first = self.box.to_bytes()
        strengths = np.abs(drawn / fixed) ** 2
        np.testing.assert_allclose([strengths.mean(), strengths.std()], 1, atol=0.1)
        self.waves("", threads=3)
        self.assertEqual(self.box.to_bytes(), first)
        _, coarse = self.waves("", grid=7)
        np.testing.assert_allclose(coarse, drawn[(np.abs(cycles) <= 3).all(axis=0)], rtol=1e-3)

    def test_sigma8_scales_the_table(self) -> None:
        def integrand(k: float) -> float:
            return (
                50
                * k**0.5
                * (3 * (np.sin(8 * k) - 8 * k * np.cos(8 * k)) / (8 * k) ** 3) ** 2
                / (2 * np.pi**2)
            )

        own = np.sqrt(quad(integrand, 1e-3, 10, limit=500)[0])
        _, plain = self.waves("--power table")
        _, scaled = self.waves("--power table --sigma8 0.6")
        np.testing.assert_allclose(scaled, plain * 0.6 / own, rtol=1e-3)

    def test_tables_as_people_save_them(self) -> None:
        self.succeed(f"{self.COMMAND} --power table")
        expected = (self.folder / "box").read_bytes()
        for text in (
            "\ufeffk,P(k)\r\n" + "".join(row.replace(" ", ",") + "\r\n" for row in self.rows),
            "# from CAMB\n\n" + "".join(f"  {row.replace(' ', chr(9))} 7 # note\n\n" for row in self.rows),
        ):
            (self.folder / "other").write_text(text)
            self.succeed(f"{self.COMMAND} --power other")
            self.assertEqual((self.folder / "box").read_bytes(), expected)
        for rows, words in (
            (self.rows[20:], ["covers k"]),
            (self.rows[::-1], ["other:2", "above"]),
            ([row.replace(".", ",") for row in self.rows], ["other:1", "1,0"]),
            (['0.001,"1,234.5"', *self.rows[1:]], ["other:1", "two numbers"]),
        ):
            (self.folder / "other").write_text("\n".join(rows))
            self.refuse(f"{self.COMMAND} --power other", *words)


class Descriptions(FormatCase):
    def test_info_sums_up_each_family(self) -> None:
        snapshot = cluster(20000, gas=9000, stars=100)
        self.save(snapshot, order="<")
        output = self.succeed("info input")
        self.assertIn("native tipsy, single precision", output)
        masses = [float(mass) for mass in re.findall(r"total mass +(\S+)", output)]
        expected = [records["mass"].sum(dtype=float) for records in snapshot.families.values()]
        np.testing.assert_allclose(masses, [*expected, sum(expected)], rtol=1e-6)
        centre = re.findall(r"centre of mass +(.*)", output)[-1].split()
        np.testing.assert_allclose(
            np.array(centre, float), np.average(snapshot["pos"], 0, snapshot["mass"]), rtol=1e-6
        )

    def test_each_tool_has_help(self) -> None:
        for tool in (
            "ic",
            "ic plummer",
            "ic uniform",
            "ic merger",
            "ic zeldovich",
            "info",
            "convert",
            "image",
        ):
            self.assertIn(f"Usage: whimgrav {tool} ", self.succeed(f"{tool} --help"))


class Pictures(FormatCase):
    def densities(self, arguments: str, **layout: int) -> np.ndarray:
        output = self.succeed(f"image {arguments} -o picture.png --overwrite", **layout)
        low, high = map(float, re.findall(r"density (\S+) to (\S+)", output)[0])
        return low * (high / low) ** ((read_png(self.folder / "picture.png") + 0.5) / 256)

    def test_each_particle_lands_in_its_pixel(self) -> None:
        self.save(make_snapshot([[2.5, -1.5, 0.5], [-3.5, 3.5, -2.5]], 0, [1, 4], 0, stars=1))
        for arguments, pixels in (
            ("", {(5, 6): 1, (0, 0): 4}),
            ("--axis x", {(3, 2): 1, (6, 7): 4}),
            ("--axis y --family dark", {(3, 6): 1}),
            ("--depth 2", {(5, 6): 1}),
        ):
            expected = np.zeros((8, 8))
            expected[tuple(zip(*pixels, strict=True))] = list(pixels.values())
            found = self.densities(f"input --size 8 --width 8 --centre 0,0,0 --smooth 0 {arguments}")
            np.testing.assert_allclose(found, expected, rtol=0.02, atol=1e-3, err_msg=arguments)

    def test_smoothing_keeps_the_profile_for_any_number_of_threads(self) -> None:
        self.succeed("ic plummer -n 30000 -o sphere")
        arguments = "sphere --size 301 --width 8 --centre 0,0,0"
        found = self.densities(arguments, threads=1)
        np.testing.assert_array_equal(self.densities(arguments, threads=3), found)
        radii = np.hypot(*(np.indices(found.shape) - 150)) * 8 / 301
        for inner in (0, 1, 2, 3):
            ring = (radii >= inner) & (radii < inner + 1)
            ratios = found[ring] * np.pi * (1 + radii[ring] ** 2) ** 2
            self.assertAlmostEqual(ratios.mean(), 1, delta=0.1)
            self.assertLess(ratios.std(), 0.25)

    def test_the_default_view_finds_the_particles(self) -> None:
        base = cluster(2000)
        pos = base["pos"] + [100, -50, 7]
        pos[0] = 1e6
        self.save(make_snapshot(pos, 0, base["mass"], 0))
        found = self.densities("input --size 64")
        np.testing.assert_allclose(np.unravel_index(found.argmax(), found.shape), 32, atol=4)
        self.assertGreater((found > found.max() / 100).mean(), 0.05)

    def test_bad_requests(self) -> None:
        self.save(cluster(10))
        self.refuse("image input --family gas", "no gas particles")
        self.refuse("image input --centre 99,0,0 --width 1", "no mass")
        self.refuse("image input --axis w", "x|y|z")
        self.refuse("image input -o input --overwrite", "is the input")
        self.succeed("image input --size 16")
        self.refuse("image input", "input.png", "--overwrite")
        self.assertEqual(self.files(), ["input", "input.png"])


if __name__ == "__main__":
    main()
