#ifndef TESTS_UNIT_RUNTIME_SUITES_H
#define TESTS_UNIT_RUNTIME_SUITES_H

#include <check.h>

TCase *file_tests(void);
TCase *job_tests(void);
TCase *mailbox_tests(void);
TCase *pack_tests(void);
TCase *packet_tests(void);
TCase *partial_tests(void);
TCase *placement_tests(void);
TCase *queue_tests(void);
TCase *round_trip_tests(void);
TCase *table_tests(void);
TCase *tree_tests(void);

#endif
