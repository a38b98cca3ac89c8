check_PROGRAMS += tests/unit/test-slurm
tests_unit_test_slurm_SOURCES = $(UNIT_SOURCES) \
	tests/unit/slurm/multiprog.c \
	tests/unit/slurm/ranklist.c
tests_unit_test_slurm_LDADD = libtask.a libbase.a $(CUNIT_LIBS)
