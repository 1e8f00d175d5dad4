/* One module's symbols and types, loaded when first needed. */
#include "kdump/kernel/module.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "kdump/kernel/module_image.h"
#include "kdump/types/btf.h"
#include "kdump/types/dwarf.h"
#include "kdump/types/kallsyms.h"

static bool is_vmlinux(const struct module *module)
{
    return module == &module->kernel->vmlinux;
}

static uint64_t kaslr_offset(const struct kernel *kernel)
{
    uint64_t offset = 0;
    vmcoreinfo_number(kernel->info, "KERNELOFFSET", &offset);
    return offset;
}

static bool seek_debug_file(struct module *module, bool may_download, struct error *error)
{
    struct kernel *kernel = module->kernel;
    struct debuginfo_wish wish = {
        .name = module->name,
        .build_id = module->build_id,
        .memory = is_vmlinux(module) ? kernel->reader.memory : NULL,
        .displacement = kaslr_offset(kernel),
        .may_download = may_download,
    };
    if (!module->debug_file)
        module->debug_file = debuginfo_find(&kernel->debuginfo, &wish, error);
    module->debug_file_sought = true;
    return module->debug_file != NULL;
}

struct debug_file *module_debug_file(struct module *module)
{
    struct error unneeded;
    if (!module->debug_file_sought)
        seek_debug_file(module, false, &unneeded);
    return module->debug_file;
}

static bool load_kernel_btf(struct module *vmlinux, struct error *error)
{
    const struct memory *memory = vmlinux->kernel->reader.memory;
    uint64_t start, end;
    if (!vmcoreinfo_text(vmlinux->kernel->info, "SYMBOL(kallsyms_names)"))
        return FAIL(error, ERROR_ABSENT, "its dump does not locate its symbols (from Linux 6.0 and RHEL 9.2 one does)");
    if (!kallsyms_read(memory, vmlinux->kernel->info, &vmlinux->symbols, error))
        return FAIL_WITHIN(error, "its symbol table");
    if (!symbols_find(&vmlinux->symbols, root_variables[ROOT_INIT_TASK].symbol, &start))
        return FAIL(error, ERROR_ABSENT, "it was built without CONFIG_KALLSYMS_ALL, so its dump names no variables");
    if (!symbols_find(&vmlinux->symbols, "__start_BTF", &start) || !symbols_find(&vmlinux->symbols, "__stop_BTF", &end))
        return FAIL(error, ERROR_ABSENT, "it was built without CONFIG_DEBUG_INFO_BTF");
    vmlinux->types = types_from_btf(memory, start, end - start, NULL, error);
    return vmlinux->types != NULL;
}

static bool load_btf(struct module *module, struct error *error)
{
    struct kernel *kernel = module->kernel;
    if (is_vmlinux(module))
        return load_kernel_btf(module, error);
    if (!object_exists(module->btf) && kernel->btf_damage == ERROR_NONE)
        return FAIL(error, ERROR_ABSENT, "the dump has no BTF for it");
    struct opt_int data = object_int(module->btf, "data"), size = object_int(module->btf, "data_size");
    if (!data.known || !size.known)
        return FAIL(error, object_exists(module->btf) ? kernel->reader.gaps.last_kind : kernel->btf_damage,
                    "the way to its BTF cannot be read");
    module->types =
        types_from_btf(kernel->reader.memory, (uint64_t)data.value, (uint64_t)size.value, kernel->vmlinux.types, error);
    return module->types != NULL;
}

static bool load_dwarf(struct module *module, struct error *error)
{
    if (!seek_debug_file(module, true, error))
        return false;
    if (is_vmlinux(module)) {
        symbols_deinit(&module->symbols);
        debug_file_read_symbols(module->debug_file, kaslr_offset(module->kernel), &module->symbols);
    }
    module->types = types_from_dwarf(debug_file_dwarf(module->debug_file), module->kernel->vmlinux.types);
    return true;
}

/* Never the kernel's types in place of a module's: MLNX_OFED's structs have the same names and other layouts. */
static enum type_source load_types(struct module *module, struct error *error)
{
    enum type_source wanted = module->kernel->wanted;
    struct error no_dwarf;
    if (wanted != TYPES_DWARF && module->kernel->source != TYPES_DWARF) {
        if (load_btf(module, error))
            return TYPES_BTF;
        if (wanted == TYPES_BTF)
            return TYPES_ANY;
        if (load_dwarf(module, &no_dwarf))
            return TYPES_DWARF;
        struct error no_btf = *error;
        error_set(error, no_btf.kind, "%s, and %s", no_btf.message, no_dwarf.message);
        return TYPES_ANY;
    }
    return load_dwarf(module, error) ? TYPES_DWARF : TYPES_ANY;
}

static void name_debuginfo_package(const char *release, struct strbuf *text)
{
    bool red_hat = (text_contains(release, ".el") || text_contains(release, ".fc")) && !text_contains(release, "uek") &&
                   !text_contains(release, "elrepo");
    /*
     * In Red Hat's kernel.spec, the variants (64k, rt, debug) follow a "+" and have packages of their own. The
     * real-time kernel of RHEL 8 is built apart, with ".rt7" in its release.
     */
    int length = (int)strcspn(release, "+");
    const char *variant = release + length;
    if (red_hat)
        strbuf_printf(text, "kernel%s%s%s-debuginfo-%.*s", text_contains(release, ".rt") ? "-rt" : "",
                      *variant ? "-" : "", *variant ? variant + 1 : "", length, release);
    else if (text_ends(release, "-amd64") || text_ends(release, "-arm64"))
        strbuf_printf(text, "linux-image-%s-dbg", release);
    else if (text_ends(release, "-generic"))
        strbuf_printf(text, "linux-image-%s-dbgsym", release);
    else if (text_ends(release, "-default"))
        strbuf_printf(text, "kernel-default-debuginfo for %s", release);
    else
        strbuf_printf(text, "the debuginfo package of kernel %s", release);
}

static void report_missing_types(struct module *module)
{
    AUTO_STRBUF struct strbuf remedy = {0};
    strbuf_printf(&remedy, "Give --debuginfo (or $RDMADIAG_DEBUGINFO) the unstripped %s%s", module->name,
                  is_vmlinux(module) ? "" : ".ko");
    if (module->build_id)
        strbuf_printf(&remedy, " with build ID %s", module->build_id);
    strbuf_add(&remedy, is_vmlinux(module) ? " and its modules, from " : ", from ");
    if (opt_is(object_bit(module->object, "taints", TAINT_OOT_MODULE), 1))
        strbuf_add(&remedy, "whoever built this out-of-tree module (MLNX_OFED keeps no such file unless it was built "
                            "with STRIP_MODS=no or MLNX_KO_NO_STRIP=1)");
    else
        name_debuginfo_package(text_or(module->kernel->debuginfo.release, "?"), &remedy);
    strbuf_add(&remedy, module->kernel->wanted == TYPES_BTF ? ", and leave out --types btf." : ".");
    /* Debuginfo does not bring back the end of a file, and is of no use without a build ID to check it by. */
    enum error_kind kind = module->failure->kind;
    bool futile = kind == ERROR_TRUNCATED || (kind != ERROR_ABSENT && !module->build_id && !is_vmlinux(module));
    gaps_add(&module->kernel->reader.gaps, module->failure, futile ? NULL : remedy.bytes);
}

bool module_require_types(struct module *module)
{
    struct kernel *kernel = module->kernel;
    if (!module->types && !module->failure) {
        struct error error;
        enum type_source source = load_types(module, &error);
        if (is_vmlinux(module))
            kernel->source = source;
        if (!module->types) {
            error_prefix(&error, "no types for %s", is_vmlinux(module) ? "the kernel" : module->name);
            module->failure = arena_memdup(&kernel->reader.gaps.state->arena, &error, sizeof error);
        }
    }
    if (module->failure)
        report_missing_types(module);
    return module->types != NULL;
}

void module_deinit(struct module *module)
{
    types_destroy(module->types);
    debug_file_close(module->debug_file);
    symbols_deinit(&module->symbols);
}

static const struct type *require_type(struct module *module, enum type_kind kind, const char *name)
{
    const struct type *type = module ? types_find(module->types, kind, name) : NULL;
    if (module && !type)
        gaps_report(&module->kernel->reader.gaps, ERROR_UNSUPPORTED, "this %s has no %s %s", module->name,
                    kind == TYPE_ENUM ? "enum" : "struct", name);
    return type;
}

const struct type *module_struct(struct module *module, const char *name)
{
    return require_type(module, TYPE_STRUCT, name);
}

const struct type *module_enum(struct module *module, const char *name)
{
    return require_type(module, TYPE_ENUM, name);
}

struct opt_int module_enumerator(struct module *module, const char *enumeration, const char *name)
{
    const struct type *type = module_enum(module, enumeration);
    struct opt_int result = {0};
    result.known = type_enumerator_value(type, name, &result.value);
    if (type && !result.known)
        gaps_report(&module->kernel->reader.gaps, ERROR_UNSUPPORTED, "this %s has no %s", module->name, name);
    return result;
}

struct symbols *module_symbols(struct module *module)
{
    if (!module->symbols_read)
        module_read_symbols(module);
    module->symbols_read = true;
    return &module->symbols;
}

uint64_t module_symbol(struct module *module, const char *name)
{
    if (!module)
        return 0;
    uint64_t address;
    size_t count = symbols_find(module_symbols(module), name, &address);
    if (count == 1 || (count == 0 && !is_vmlinux(module) && module_find_variable(module, name, &address)))
        return address;
    gaps_report(&module->kernel->reader.gaps, ERROR_UNSUPPORTED, "this %s has %s symbol named %s", module->name,
                count ? "more than one" : "no", name);
    return 0;
}

struct object module_container(struct module *module, const char *type, const char *path, uint64_t address)
{
    if (!module || !address)
        return (struct object){0};
    return object_containing(&module->kernel->reader, module_struct(module, type), path, address);
}

struct object module_root(struct module *module, enum root root)
{
    return module_container(module, root_variables[root].type, "", module_symbol(module, root_variables[root].symbol));
}

struct opt_int module_root_int(struct module *module, enum root root)
{
    uint64_t address = module_symbol(module, root_variables[root].symbol);
    if (!address)
        return (struct opt_int){0};
    const struct type integer = {.kind = TYPE_INTEGER, .size = root_variables[root].size};
    return object_int((struct object){.reader = &module->kernel->reader, .type = &integer, .address = address}, "");
}
