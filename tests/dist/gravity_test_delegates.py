"""Of the processes on one GPU, the first computes for all. Without a GPU, the CPU stands for some cards."""

import os
import unittest
from typing import Any

import numpy as np
from gravity_boxes import clumps
from gravity_support import DEVICE, WhimgravCase, cluster, main, read_snapshot, timings

RUN = "-v 1 -n 3 -oi 0 -oc 2 +den +dp +dv"


def on_cards(cards: int, processes: int, **layout: Any) -> dict[str, Any]:
    environment = os.environ | {"WHIMGRAV_CPU_CARDS": str(cards), "WHIMGRAV_SHARE_GPU": "0"}
    return {"env": environment | {"CUDA_VISIBLE_DEVICES": "0"}, "processes": processes} | layout


class Delegates(WhimgravCase):
    def take_outputs(self, name: str) -> list[bytes]:
        paths = [self.folder / f"{name}.000003{suffix}" for suffix in ("", ".den")]
        contents = [path.read_bytes() for path in paths]
        for path in paths:
            path.unlink()
        return contents

    def check_against_one_process(self, arguments: str) -> None:
        self.assertNotIn("computes for all", self.succeed(f"{arguments} {RUN} -o alone"))
        expected = self.take_outputs("alone")
        output = self.succeed(f"{arguments} {RUN} -o shared", **on_cards(1, 3, chaos=1))
        self.assertIn("computes for all on it, so 2 of 3 only", output)
        for step in timings(output, "step"):
            self.assertEqual((step["sent_trees"], step["imbalance"]), (0, 1))
        self.assertTrue(self.take_outputs("shared") == expected)
        self.succeed("--restart shared.chk -p 5 +den", **on_cards(1, 2, threads=1))
        self.assertTrue(self.take_outputs("shared") == expected)

    def test_gas_on_one_card_has_the_bits_of_one_process(self) -> None:
        self.succeed("ic collapse -n 1000 -o input")
        self.check_against_one_process("input.param -dt 0.05")

    def test_a_box_on_one_card_has_the_bits_of_one_process(self) -> None:
        self.save(clumps(1000))
        self.check_against_one_process("-I input -dt 2e-5 bPeriodic=1 dPeriod=1 -p 2")

    def test_each_process_computes_if_asked(self) -> None:
        layout = on_cards(1, 2)
        layout["env"]["WHIMGRAV_SHARE_GPU"] = "1"
        *_, (step,) = self.forces_after(cluster(1000), 1, "-dt 0.002", **layout)
        self.assertGreater(step["sent_trees"], 0)

    @unittest.skipIf(DEVICE == "gpu", "needs two cards")
    def test_two_pieces_keep_two_cards_busy(self) -> None:
        """They live on ranks 0 and 2, which take the same card."""
        end, acc, steps = self.forces_after(cluster(2000), 2, "-dt 0.002 -p 2", **on_cards(2, 4, threads=1))
        self.assertLess(steps[-1]["imbalance"], 1.15)
        self.assert_accurate(end, acc, end["phi"])

    @unittest.skipIf(DEVICE == "gpu", "needs two cards")
    def test_two_cards_share_the_work_and_restart(self) -> None:
        """Ranks 0, 2 and 4 take the first card, so a delegate does not stand for a run of ranks."""
        end, acc, steps = self.forces_after(cluster(2000), 3, "-dt 0.01 -oc 2", **on_cards(2, 5, threads=1))
        self.assertLess(steps[-1]["imbalance"], 1.15)
        self.assertGreater(steps[-1]["sent_trees"], 0)
        self.assert_accurate(end, acc, end["phi"])
        for cards in (2, 3, 5, 1):
            with self.subTest(cards=cards):
                (self.folder / "run.000003").unlink()
                output = self.succeed("--restart run.chk", **on_cards(cards, 5, threads=1))
                self.assertLess(timings(output, "step")[0]["imbalance"], 1.4)
                again = read_snapshot(self.folder / "run.000003", "positions")
                np.testing.assert_allclose(again["pos"], end["pos"], rtol=0, atol=0 if cards == 2 else 1e-4)


if __name__ == "__main__":
    main()
