## The manual, and man pages made from each program's --help.
MANUAL = $(filter-out %.inc %.sh,$(wildcard $(srcdir)/doc/*))
doc_DATA = $(MANUAL)
EXTRA_DIST += $(MANUAL:$(srcdir)/%=%) doc/manual_page.sh

SUMMARY_whimrun = run a Whimbrel program as a job of one or more processes
SUMMARY_whimtest = test a Whimbrel program over layouts, transports and chaos seeds
SUMMARY_whimgrav = run and analyse N-body simulations

if MAN_PAGES
man1_MANS = whimgrav.1 whimrun.1 whimtest.1
CLEANFILES += $(man1_MANS)
$(man1_MANS): %.1: %$(EXEEXT) doc/manual_page.sh
	$(AM_V_GEN)DOCDIR='$(docdir)' $(SHELL) $(srcdir)/doc/manual_page.sh ./$< '$(SUMMARY_$*)' >$@.tmp && mv $@.tmp $@
endif
