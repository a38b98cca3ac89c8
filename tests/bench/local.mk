check_PROGRAMS += tests/bench/generate-run
tests_bench_generate_run_SOURCES = tests/bench/generate.c tests/bench/model.c tests/bench/model.h
tests_bench_generate_run_LDADD = libprofile.a libelfimage.a libbase.a $(BINARY_LIBS) $(ZLIB_LIBS)

# Each tests/bench/bench_NAME.py is one benchmark; `make bench BENCH=NAME` runs only that.
BENCH = $(patsubst bench_%.py,%,$(notdir $(wildcard $(srcdir)/tests/bench/bench_*.py)))

.PHONY: bench
bench: all
	$(MAKE) $(AM_MAKEFLAGS) tests/bench/generate-run install prefix=$(abs_builddir)/bench
	for name in $(BENCH); do \
		PATH=$(abs_builddir)/bench/bin:$(abs_builddir)/tests/bench:$$PATH \
			$(srcdir)/tests/bench/bench_$$name.py $(BENCH_FLAGS) || exit; \
	done
