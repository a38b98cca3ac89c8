noinst_PROGRAMS += share/build/manpage
share_build_manpage_SOURCES = share/build/manpage.c
share_build_manpage_LDADD = libcli.a libbase.a

nodist_man1_MANS = share/man/advmpi.1
EXTRA_DIST += share/man/advmpi.1.in share/build/configure-tree share/build/install-packages \
	share/build/openmpi.bash share/build/packages share/build/unconfigured.bash
CLEANFILES += share/man/advmpi.1

share/man/advmpi.1: share/man/advmpi.1.in share/build/manpage$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	share/build/manpage <$(srcdir)/share/man/advmpi.1.in >$@.tmp && mv $@.tmp $@
