# Each folder of src/ has one unit test program, tests/unit/test-FOLDER.
if HAVE_CUNIT
UNIT_SOURCES = tests/unit/runner.c tests/unit/runner.h
include tests/unit/base/local.mk
include tests/unit/profile/local.mk
include tests/unit/binary/local.mk
include tests/unit/unwind/local.mk
include tests/unit/store/local.mk
include tests/unit/analysis/local.mk
include tests/unit/report/local.mk
include tests/unit/cli/local.mk
endif
