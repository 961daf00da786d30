## Tests of the runtime. A unit test adds itself to check_PROGRAMS and TESTS, with $(RUNTIME_CPPFLAGS),
## $(CHECK_CFLAGS), libruntime.la and $(CHECK_LIBS). A script adds itself to TESTS and EXTRA_DIST.
