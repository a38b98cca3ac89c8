noinst_LIBRARIES += libcli.a
libcli_a_SOURCES = \
	src/cli/help.c src/cli/help.h \
	src/cli/launchers.c src/cli/launchers.h \
	src/cli/option_table.c src/cli/option_table.h \
	src/cli/options.c src/cli/options.h \
	src/cli/spelling.c src/cli/spelling.h \
	src/cli/status.h \
	src/cli/values.c src/cli/values.h \
	src/profile/formats.h src/profile/report_names.h
