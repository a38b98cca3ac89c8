check_PROGRAMS += tests/unit/test-base
tests_unit_test_base_SOURCES = $(UNIT_SOURCES) \
	tests/unit/base/containers.c \
	tests/unit/base/files.c
tests_unit_test_base_LDADD = libbase.a $(CUNIT_LIBS)
