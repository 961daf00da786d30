"""The variants of tipsy, NChilada, and conversions between them."""

import itertools
import re
import struct
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from gravity_formats import COSMOS, FormatCase, read_field, universe, write_field
from gravity_support import cluster, main, read_snapshot, read_vectors


class Tipsy(FormatCase):
    def test_headers_of_28_bytes_and_with_rubbish_in_the_padding(self) -> None:
        start = cluster(40, gas=5, stars=7, precision="double")
        for order, padding in itertools.product("><", (b"", b"\xde\xad\xbe\xef")):
            with self.subTest(order, padding=padding):
                data = start.to_bytes(order)
                (self.folder / "input").write_bytes(data[:28] + padding + data[32:])
                self.assertEqual(self.converted("input").to_bytes(), start.to_bytes())

    def test_counts_of_40_bits(self) -> None:
        dark = 2**32 + 5
        with (self.folder / "huge").open("wb") as sparse:
            sparse.write(struct.pack(">d6I", 0, 7, 3, 2, 5, 0, 0x00010001))
            sparse.truncate(32 + 2 * 48 + dark * 36)
        self.assertIn(f"{dark + 2} (2 gas, {dark} dark, 0 star)", self.succeed("info --header huge"))

    def test_more_particles_than_the_host_holds(self) -> None:
        dark = 2**30
        sizes = re.findall(r"^(?:Mem|Swap)Total: +(\d+) kB", Path("/proc/meminfo").read_text(), re.MULTILINE)
        if 1024 * sum(map(int, sizes)) > 250 * dark:
            self.skipTest("this host has room for all that a process takes")
        with (self.folder / "huge").open("wb") as sparse:
            sparse.write(struct.pack(">d6I", 0, dark, 3, 0, dark, 0, 0))
            sparse.truncate(32 + dark * 36)
        self.refuse("-I huge -n 0 --gpu-memory 1G", "huge: process 0 needs over 279 GB", "use more hosts")

    def test_native_output_and_the_arrays_of_numbers_and_softenings(self) -> None:
        start = cluster(300, soft=np.linspace(0.01, 0.1, 300))
        self.save(start)
        self.succeed("-I input -o text -n 0 +iordout +softout", processes=2)
        self.succeed("-I input -o native -n 0 +iordout +softout -binout 1 achOutFormat=Native", processes=2)
        standard = read_snapshot(self.folder / "text.000000")
        self.assertEqual((self.folder / "native.000000").read_bytes(), standard.to_bytes("<"))
        for suffix, kind, expected in (("iord", "<i4", np.arange(300)), ("soft", "<f4", start["soft"])):
            text = np.loadtxt(self.folder / f"text.000000.{suffix}", np.float32)
            np.testing.assert_array_equal(text, [300, *expected])
            np.testing.assert_array_equal(
                np.fromfile(self.folder / f"native.000000.{suffix}", kind, offset=4), expected
            )


class NChilada(FormatCase):
    def test_a_run_writes_what_it_would_in_tipsy(self) -> None:
        self.save(cluster(500, gas=70, stars=111))
        common = "-I input -n 0 -gas +dp +den"
        self.succeed(f"{common} -o tipsy", processes=3)
        self.succeed(f"{common} -o run -binout 6", processes=3)
        expected, folder = (
            read_snapshot(self.folder / "tipsy.000000", "positions"),
            self.folder / "run.000000",
        )
        links = [
            entry.get("link") for entry in ElementTree.parse(folder / "description.xml").iter("attribute")
        ]
        on_disk = [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()]
        self.assertCountEqual([*links, "description.xml"], on_disk)
        for link in links:
            extremes, values = read_field(folder / str(link))
            np.testing.assert_array_equal(extremes, [values.min(axis=0), values.max(axis=0)], link)
        for name, values in (
            ("pos", expected["pos"]),
            ("pot", expected["phi"]),
            ("iord", np.arange(500)),
            ("acc", read_vectors(self.folder / "tipsy.000000.acc2")),
            ("den", np.loadtxt(self.folder / "tipsy.000000.den", np.float32)[1:]),
        ):
            found = [read_field(folder / family / name)[1] for family in expected.families]
            np.testing.assert_array_equal(np.concatenate(found), values, name)
        self.succeed("-I run.000000/ -o again -n 0 -gas +dp", processes=3)
        self.assertEqual((self.folder / "again.000000").read_bytes(), expected.to_bytes())

    def test_long_names_constant_fields_and_missing_ones(self) -> None:
        start, dark = cluster(30), self.folder / "input" / "dark"
        start.families["dark"]["mass"], start.time = 0.5, 2.5
        write_field(dark / "position", start["pos"], 10, 2.5)
        write_field(dark / "mass", start["mass"], constant=True)
        self.refuse("info input", "input/dark/vel", "No such file")
        write_field(dark / "velocity", start["vel"][:-1])
        self.refuse("info input", "velocity: has 29 particles", "has 30")
        write_field(dark / "velocity", start["vel"])
        write_field(dark / "iord", np.arange(30) * 3, 5)
        self.refuse("-I input -n 0", "input", "dSoft")
        self.assert_same(self.converted("input", "dSoft=0.01"), start)
        np.testing.assert_array_equal(np.loadtxt(self.folder / "converted.iord")[1:], np.arange(30) * 3)
        write_field(dark / "position", start["pos"], constant=True)
        self.refuse("info input", "input/dark/position", "truncated")

    def test_only_a_snapshot_is_ever_replaced(self) -> None:
        self.save(cluster(10, gas=3))
        self.save(cluster(20), "second")
        self.succeed("convert input output --format nchilada")
        self.refuse("convert second output --format nchilada", "output", "--overwrite")
        self.succeed("convert second output --format nchilada --overwrite")
        self.assertEqual(self.files(), ["input", "output", "second"])
        self.assertFalse((self.folder / "output" / "gas").exists())
        (self.folder / "output" / "notes").write_text("precious")
        self.refuse("convert input output --format nchilada --overwrite", "output", "directory")
        self.assertEqual(len(read_field(self.folder / "output" / "dark" / "mass")[1]), 20)


class Conversions(FormatCase):
    def test_every_mix_of_families_survives_every_format(self) -> None:
        for gas, dark, stars in itertools.product((0, 9), (0, 14), (0, 5)):
            with self.subTest(gas=gas, dark=dark, stars=stars):
                start, _ = universe(gas + dark + stars, gas, stars)
                self.save(start)
                self.succeed(f"convert input 1 --format gadget --overwrite {COSMOS}")
                self.succeed("convert 1 2 --format nchilada --overwrite")
                self.succeed("convert 2 3 --format swift --overwrite")
                self.assert_same(self.converted("3"), start)

    def test_numbers_beside_a_tipsy_input_are_kept(self) -> None:
        self.save(cluster(4))
        for data, numbers in (
            (b"4\r\n7\r\n 9\r\n2\r\n1099511627776\r\n\r\n", [7, 9, 2, 2**40]),
            (struct.pack(">5i", 4, 8, 6, 4, 2), [8, 6, 4, 2]),
        ):
            (self.folder / "input.iord").write_bytes(data)
            self.succeed("convert input output --format nchilada --overwrite")
            np.testing.assert_array_equal(read_field(self.folder / "output" / "dark" / "iord")[1], numbers)
        (self.folder / "input.iord").write_text("4\n1\n2\n3.5\n4\n")
        self.refuse("convert input other", "input.iord", "particle 2")
        (self.folder / "input.iord").write_text("4\n1\n2\n3\n4294967296\n")
        self.refuse("convert input other --binary", "other.iord", "particle 3", "too large")
        self.assertEqual(self.files(), ["input", "input.iord", "output"])

    def test_bad_requests(self) -> None:
        self.save(cluster(4))
        self.refuse("convert input input --overwrite", "is the input")
        self.refuse("convert input output --format fits", "fits", "nchilada")
        self.refuse("convert input output dSotf=1", "dSoft")
        self.refuse("convert input output dSoft=1e39", "dSoft", "too large")
        self.refuse("convert input", "INPUT OUTPUT")
        self.refuse("-I input -n 0 achOutFormat=fits", "achOutFormat", "nchilada")
        self.assertEqual(self.files(), ["input"])


if __name__ == "__main__":
    main()
