## whimgrav, built at the top of the build tree with $(GRAVITY_CPPFLAGS), libsolver.la and libwhimbrel.la.
