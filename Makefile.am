AM_CPPFLAGS = -include config.h -I$(top_srcdir) -DSYSCONFDIR='"$(sysconfdir)"' $(DEPENDENCIES_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wvla -Wno-missing-field-initializers -Wno-format-nonliteral $(TUNING_CFLAGS)
if WERROR
AM_CFLAGS += -Werror
endif
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr

# Everything but main() is one library, which the tests and fuzzers link too.
noinst_LIBRARIES = librdmadiag.a
librdmadiag_a_SOURCES =
PROGRAM_LIBS = librdmadiag.a $(DEPENDENCIES_LIBS) -lm

bin_PROGRAMS = rdmadiag
rdmadiag_SOURCES = cli/main.c
rdmadiag_LDADD = $(PROGRAM_LIBS)
rdmadiag_LDFLAGS = -Wl,--as-needed

# A test program is built from the .c file of its own name. Fuzzers are noinst_PROGRAMS.
check_PROGRAMS =
noinst_PROGRAMS =
LDADD = $(PROGRAM_LIBS) $(CMOCKA_LIBS)
if FUZZERS
AM_LDFLAGS += -fsanitize=fuzzer
endif
TESTS = $(check_PROGRAMS)

dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = COPYING README.md docs examples scripts tests/cli tests/conftest.py debian packaging/rdmadiag.spec

include make/core.am
include make/tables.am
include make/log.am
include make/kernel_rules.am
include make/user_rules.am
include make/diagnosis.am
include make/iommu.am
include make/state.am
include make/doctor.am
include make/vmcore.am
include make/replay.am
include make/shell.am
include make/sharing.am

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -r {} +
