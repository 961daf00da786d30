## `make installcheck` tries the installed prefix as a user would.
INSTALL_TESTS = tests/install/test_cmake.sh tests/install/test_cpp.sh tests/install/test_files.sh \
    tests/install/test_pkg_config.sh
EXTRA_DIST += $(INSTALL_TESTS) tests/install/user.sh tests/release.sh

installcheck-local:
	INSTALLED_BIN='$(bindir)' INSTALLED_PKGCONFIG='$(pkgconfigdir)' INSTALLED_MAN='$(mandir)/man1' \
	    $(MAKE) $(AM_MAKEFLAGS) check-TESTS check_PROGRAMS= check_LTLIBRARIES= TESTS='$(INSTALL_TESTS)' \
	    TEST_SUITE_LOG=install-suite.log
CLEANFILES += $(INSTALL_TESTS:.sh=.log) $(INSTALL_TESTS:.sh=.trs) install-suite.log

## The C file is compiled here too, so that the linters see it.
check_LTLIBRARIES += tests/install/libdoubler.la
tests_install_libdoubler_la_SOURCES = tests/install/doubler.c tests/install/doubler.h
EXTRA_DIST += examples/cmake/CMakeLists.txt examples/cmake/primes.cpp tests/install/chares.cpp
