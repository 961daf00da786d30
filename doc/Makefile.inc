## The manual, and man pages made from each program's --help.
## It is installed with the examples, in the layout of the source tree, so that its links hold.
MANUAL = $(patsubst $(srcdir)/%,%,$(filter %.md %.png %.svg %.csv %.c %.h %.cu %.cpp %.txt, \
    $(wildcard $(addprefix $(srcdir)/,*.md doc/* examples/* examples/*/*))))
nobase_doc_DATA = $(MANUAL)
EXTRA_DIST += $(MANUAL) doc/manual_page.sh

TESTS += tests/manual/test_manual.py
EXTRA_DIST += tests/manual/test_manual.py tests/manual/context.h

SUMMARY_whimrun = run a Whimbrel program as a job of one or more processes
SUMMARY_whimtest = test a Whimbrel program over layouts, transports and chaos seeds
SUMMARY_whimgrav = run and analyse N-body simulations

if MAN_PAGES
man1_MANS = whimgrav.1 whimrun.1 whimtest.1
CLEANFILES += $(man1_MANS)
$(man1_MANS): %.1: %$(EXEEXT) doc/manual_page.sh
	$(AM_V_GEN)DOCDIR='$(docdir)' $(SHELL) $(srcdir)/doc/manual_page.sh ./$< '$(SUMMARY_$*)' >$@.tmp && mv $@.tmp $@
endif
