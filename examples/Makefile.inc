## An example NAME needs two lines:
##     noinst_PROGRAMS += examples/NAME
##     examples_NAME_LDADD = libwhimbrel.la
EXTRA_DIST += examples/hello.c
