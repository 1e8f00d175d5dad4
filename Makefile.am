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

# Fuzzers are noinst_PROGRAMS.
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
EXTRA_DIST = CONTRIBUTING.md COPYING README.md setup.cfg docs examples scripts debian

include base/Makemodule.am
include model/Makemodule.am
include vendor_tables/Makemodule.am
include decoders/Makemodule.am
include live/Makemodule.am
include kdump/Makemodule.am
include replay/Makemodule.am
include diagnosis/Makemodule.am
include cli/Makemodule.am
include contrib/Makemodule.am
include man/Makemodule.am
include packaging/Makemodule.am
include tests/Makemodule.am

# Automake makes these first only for "all" and "check", not for a program asked for by name.
.PHONY: built-sources
built-sources: $(BUILT_SOURCES)

dist-hook: dist-commit
	find $(distdir) -name __pycache__ -prune -exec rm -r {} +
