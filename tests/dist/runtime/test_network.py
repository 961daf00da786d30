"""Transfers, flow control, sockets, and what ranks agree on at start-up."""

import os
import signal
import unittest

from programs import RuntimeTest, program

TRANSPORTS = ["-n 2 -t 1 --transport shm", "-n 2 -t 1 --transport tcp"]


class Network(RuntimeTest):
    def run_alone(self, *arguments, **variables):
        self.environment.update(variables)
        return self.run_job(*arguments, program=program("network"))

    def test_large_payloads(self):
        for layout in TRANSPORTS:
            self.run_scenario(layout, "network", "transfer_200_mib")

    @unittest.skipUnless(os.environ.get("WHIMBREL_HUGE_TESTS"), "needs 9 GiB; set WHIMBREL_HUGE_TESTS=1")
    def test_sizes_beyond_32_bits(self):
        for layout in TRANSPORTS:
            self.run_scenario(layout, "network", "transfer_over_2_gib")
            self.run_scenario(layout, "network", "migrate_over_2_gib")

    def test_large_data_may_change_once_sent(self):
        for layout in TRANSPORTS:
            self.run_scenario(layout, "network", "large_data_may_change_once_sent")

    def test_lone_data_may_change_once_sent(self):
        for layout in TRANSPORTS:
            self.run_scenario(layout, "network", "lone_data_may_change_once_sent")

    def test_lanes(self):
        self.run_scenario("-n 2 -t 1", "lanes", "a_busy_pair_maps_a_lane_each_way")
        for layout in ("-n 2 -t 1 --chaos 1", "-n 4 -t 3"):  # the second has more writers than lanes
            self.run_scenario(layout, "lanes", "every_note_arrives_whole")

    def test_flow_control(self):
        for layout in TRANSPORTS:
            self.run_scenario(layout, "network", "a_flood_waits_at_the_sender")

    def test_large_messages_do_not_starve_a_small_one(self):
        for layout in TRANSPORTS:
            self.run_scenario(layout, "network", "large_messages_do_not_starve_a_small_one")

    def test_a_rank_that_dies_in_mid_transfer_gets_the_blame(self):
        # The shell delays the news of the death, as a remote host would.
        run = f'"{program("network")}" die_in_mid_transfer'
        script = f"((WHIM_RANK)) || exec {run}; {run}; status=$?; sleep 0.2; exit $status"
        for layout in TRANSPORTS * 2:
            with self.subTest(layout):
                result = self.run_job(*layout.split(), "bash", "-c", script)
                self.assert_fails(result, 137, r"rank 1 on \S+ exited with status 137\n\Z")

    def test_connected_workers_sleep(self):
        for layout in TRANSPORTS:
            self.run_scenario(layout, "network", "connected_workers_sleep")

    def test_a_wake_up_that_ucx_drops_is_no_hang(self):
        self.run_scenario("-n 2 -t 12 --transport shm", "network", "one_worker_wakes_many")

    def test_one_process_starts_no_network(self):
        result = self.run_alone("no_socket_is_open", WHIM_TRANSPORT="tcp")
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_one_host_opens_no_network_socket(self):
        self.run_scenario("-n 2 -t 2", "network", "no_network_socket_is_open")

    def test_tcp_on_one_host_stays_on_loopback(self):
        self.run_scenario("-n 2 -t 2 --transport tcp", "network", "only_loopback_is_used")

    def test_a_lone_process_takes_the_cores_that_it_may_use(self):
        cores = os.sched_getaffinity(0)
        self.assertIn(f"1 x {len(cores)}\n", self.run_alone("print_layout").stdout)
        self.addCleanup(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, [min(cores)])
        self.assertIn("1 x 1\n", self.run_alone("print_layout").stdout)
        self.assertIn("1 x 5\n", self.run_alone("print_layout", WHIM_THREADS="5").stdout)

    def test_many_workers_outgrow_the_usual_limit_on_descriptors(self):
        script = f'ulimit -Sn 64; exec "{program("network")}" print_layout'
        self.assertIn("1 x 40", self.lines_of("-n 1 -t 40", "bash", "-c", script))

    def test_bad_variables_are_named(self):
        bad = {
            "WHIM_THREADS": ["0", "-1", "2x", "1025"],
            "WHIM_TRANSPORT": ["pigeon"],
            "WHIM_PIN": ["yes", "3-1"],
            "WHIM_CHAOS": ["-1", "yes", str(2**64)],
        }
        for name, values in bad.items():
            for value in values:
                with self.subTest(name=name, value=value):
                    result = self.run_alone("print_layout", **{name: value})
                    self.assert_fails(result, 1, f"{name} is '{value}', not ")
            del self.environment[name]

    def run_unequal_ranks(self, second):
        first = program("network")
        script = f'if [ "$WHIM_RANK" = 0 ]; then exec "{first}" print_layout; else {second} print_layout; fi'
        return self.run_job("-n", "2", "-t", "1", "bash", "-c", script)

    def test_different_programs_are_refused(self):
        result = self.run_unequal_ranks(f'exec "{program("messages")}"')
        self.assert_fails(result, 1, "ranks 0 and 1 run different programs")

    def test_different_options_are_refused(self):
        for name, value in [("WHIM_THREADS", 2), ("WHIM_TRANSPORT", "tcp")]:
            result = self.run_unequal_ranks(f'{name}={value} exec "{program("network")}"')
            self.assert_fails(result, 1, f"ranks 0 and 1 have different values of {name}")

    def test_a_hang_up_ends_a_process(self):
        job = self.start("hang_up", program=program("network"))
        self.assertEqual(self.finish(job).returncode, -signal.SIGHUP)


unittest.main()
