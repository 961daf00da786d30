## Tests of whimrun and of the rank's side of its protocol.
check_PROGRAMS += tests/dist/launcher/member
tests_dist_launcher_member_CPPFLAGS = $(RUNTIME_CPPFLAGS)
tests_dist_launcher_member_SOURCES = tests/dist/launcher/member.c runtime/net/bootstrap.c $(LAUNCHER_LINKS)
tests_dist_launcher_member_LDADD = $(PMIX_LIBS)

launcher_tests = \
    tests/dist/launcher/test_endings.py \
    tests/dist/launcher/test_grace.py \
    tests/dist/launcher/test_hostfile.py \
    tests/dist/launcher/test_hosts.py \
    tests/dist/launcher/test_options.py \
    tests/dist/launcher/test_other_launchers.py \
    tests/dist/launcher/test_rendezvous.py \
    tests/dist/launcher/test_ssh.py \
    tests/dist/launcher/test_streams.py
TESTS += $(launcher_tests)
EXTRA_DIST += $(launcher_tests) tests/dist/launcher/jobs.py \
    tests/dist/launcher/remote_jobs.py tests/dist/launcher/stub_shell.sh
