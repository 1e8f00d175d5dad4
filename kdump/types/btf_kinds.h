/* Makes a new kernel's BTF acceptable to an old libbpf, which refuses all of it for one kind of type that it lacks. */
#pragma once

#include "base/cursor.h"
#include "base/strbuf.h"

/* From linux/btf.h of 6.1; older headers lack them. */
enum { KIND_FLOAT = 16, KIND_DECLARATION_TAG, KIND_TYPE_TAG, KIND_WIDE_ENUM };

/*
 * Gives each type of those kinds an older kind whose record is as long, so every id stays. Floats and 64-bit enums
 * then cannot be read; no walker reads one. Returns whether it changed anything.
 */
bool btf_replace_new_kinds(struct strbuf *bytes, enum byte_order order);
