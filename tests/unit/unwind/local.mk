check_PROGRAMS += tests/unit/test-unwind
tests_unit_test_unwind_SOURCES = $(UNIT_SOURCES) \
	tests/unit/unwind/fixtures_x86_64.c tests/unit/unwind/fixtures_x86_64.h \
	tests/unit/unwind/process.c tests/unit/unwind/process.h \
	tests/unit/unwind/sample_x86_64.c tests/unit/unwind/sample_x86_64.h \
	tests/unit/unwind/stacks.c
tests_unit_test_unwind_LDADD = libunwinder.a libelfimage.a libbase.a \
	$(DW_LIBS) $(ELF_LIBS) $(ZYDIS_LIBS) $(CUNIT_LIBS) -lpthread
