## Tests of whimgrav's formats and tools.
check_PROGRAMS += tests/unit/files_fuzz
tests_unit_files_fuzz_CPPFLAGS = $(GRAVITY_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_files_fuzz_LDADD = libsim.la libwhimbrel.la $(CHECK_LIBS)
EXTRA_tests_unit_files_fuzz_DEPENDENCIES = libwhimgrav-hdf5.la

FILE_TESTS = \
    tests/dist/gravity_test_formats.py tests/dist/gravity_test_hdf5.py tests/dist/gravity_test_readers.py \
    tests/dist/gravity_test_tools.py
TESTS += tests/unit/files_fuzz $(FILE_TESTS)
EXTRA_DIST += $(FILE_TESTS) tests/dist/gravity_formats.py
