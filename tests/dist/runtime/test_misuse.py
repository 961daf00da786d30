"""Mistakes end the whole job with status 1 and a message."""

import unittest

from programs import RuntimeTest, program

MESSAGES = {
    "stall": "rank 0: the job has stalled",
    "stall_after_quiescence": "rank 0: the job has stalled",
    "delay_is_no_number": "the delay of a timer is not a number",
    "no_such_timer": "whim_cancel_timer needs a result of whim_after",
    "reduction_over_nobody": "rank 0: the job has stalled",
    "abort_beside_a_busy_rank": "rank 1: gave up after 9 lives",
    "wrong_chare_type": "rank 1: give_up is a method of Cat but was sent to a chare of type Dog",
    "index_out_of_range": "there is no member 3 in a collection of 3",
    "unset_handle": "a handle names no collection",
    "negative_size": "an array of Cat cannot have -1 elements",
    "no_such_rank": "cannot create a Cat on rank 2 of 2",
    "here_in_an_array": "whim_here needs a group or a node group",
    "size_without_data": "a size of 5 bytes but no data",
    "size_beyond_the_buffer": "5 bytes has a buffer of only 4",
    "data_and_buffer": "both .data and .buffer",
    "data_of_copied_arguments": "whim_data needs the `args` pointer",
    "wait_in_a_method": "only the driver may call whim_future",
    "send_in_a_loop": "whim_reply is not allowed in the body of a parallel loop",
    "send_in_destroy": "whim_reply is not allowed once chares are being destroyed",
    "second_result": "a future got a second result",
    "different_reducers": "members used whim_..._int64 and whim_..._int64 in one round",
    "different_counts": "members gave 1 and 2 values to one round of whim_sum_int64",
    "different_callbacks": "members gave different callbacks",
}


class Misuse(RuntimeTest):
    def test_each_mistake_is_named(self):
        for scenario, message in MESSAGES.items():
            with self.subTest(scenario=scenario):
                self.assert_fails(self.run_job("-n", "2", "-t", "2", program("misuse"), scenario), 1, message)

    def test_a_lone_process_notices_a_stall(self):
        self.assert_fails(self.run_job("stall", program=program("misuse")), 1, MESSAGES["stall"])


unittest.main()
