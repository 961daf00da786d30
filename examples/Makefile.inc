noinst_PROGRAMS += examples/hello
examples_hello_LDADD = libwhimbrel.la
