noinst_LIBRARIES += libunwinder.a
libunwinder_a_SOURCES = \
	src/unwind/cursor.c src/unwind/cursor.h \
	src/unwind/expression.c src/unwind/expression.h \
	src/unwind/link.c src/unwind/link.h \
	src/unwind/reader.c src/unwind/reader.h \
	src/unwind/rules.c src/unwind/rules.h \
	src/unwind/scan.c src/unwind/walk.h \
	src/unwind/signal_x86_64.c src/unwind/signal_x86_64.h \
	src/unwind/unwind.c src/unwind/unwind.h \
	src/unwind/x86_64.h
