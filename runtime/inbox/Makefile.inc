pkginclude_HEADERS += runtime/include/whimbrel/inbox.h
