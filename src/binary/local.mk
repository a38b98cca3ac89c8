# What the collector needs. Link with $(ELF_LIBS) $(DW_LIBS) $(ZYDIS_LIBS).
noinst_LIBRARIES += libelfimage.a
libelfimage_a_SOURCES = \
	src/binary/call_x86_64.c src/binary/call_x86_64.h \
	src/binary/cfi.c src/binary/cfi.h \
	src/binary/layout_x86_64.c src/binary/layout_x86_64.h \
	src/binary/eh_frame.c src/binary/eh_frame.h \
	src/binary/elf.c src/binary/elf.h \
	src/binary/extents.c src/binary/extents.h \
	src/binary/functions.c src/binary/functions.h \
	src/binary/padding_x86_64.c src/binary/padding_x86_64.h
