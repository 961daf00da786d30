## The links to the launchers behind bootstrap.c.
LAUNCHER_LINKS = runtime/net/link.h runtime/net/link_pmix.c runtime/net/link_whimrun.c
libruntime_la_SOURCES += $(LAUNCHER_LINKS)
libruntime_la_LIBADD += $(PMIX_LIBS)
