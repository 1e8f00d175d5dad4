#include "kdump/dump.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "kdump/flattened.h"
#include "kdump/kernel_facts.h"

static const char *library_error(const struct dump *dump)
{
    return text_or(kdump_get_err(dump->library), "unknown error");
}

static const char *string_attribute(const struct dump *dump, const char *key)
{
    const char *value;
    return kdump_get_string_attr(dump->library, key, &value) == KDUMP_OK && *value ? value : NULL;
}

/* The library's status alone does not tell a filtered page from a short file. */
static bool fail_read(const char *reason, bool no_data, uint64_t address, struct error *error)
{
    if (text_contains(reason, "Excluded page") || text_contains(reason, "Page not found"))
        return FAIL(error, ERROR_EXCLUDED, "the page at 0x%" PRIx64 " was left out of the dump", address);
    if (text_contains(reason, "Out-of-bounds"))
        return FAIL(error, ERROR_CORRUPT, "0x%" PRIx64 " is beyond the host's memory", address);
    if (no_data || text_contains(reason, "Wrong page size: 0")) /* makedumpfile ran out of room */
        return FAIL(error, ERROR_TRUNCATED, "the file ends before the page at 0x%" PRIx64, address);
    if (text_contains(reason, "Unsupported compression"))
        return FAIL(error, ERROR_UNSUPPORTED, "this libkdumpfile cannot read the dump's pages: %s", reason);
    return FAIL(error, ERROR_CORRUPT, "the page at 0x%" PRIx64 " is damaged (%s)", address, reason);
}

/* By physical address, because by virtual address the library gives zeros for a page left out of an ELF dump. */
static bool read_within_page(struct dump *dump, uint64_t address, void *bytes, size_t size, struct error *error)
{
    addrxlat_fulladdr_t place = {.addr = address, .as = ADDRXLAT_KVADDR};
    addrxlat_status translated = addrxlat_fulladdr_conv(&place, ADDRXLAT_MACHPHYSADDR, dump->translator, dump->layout);
    if (translated == ADDRXLAT_ERR_NOTPRESENT || translated == ADDRXLAT_ERR_INVALID ||
        translated == ADDRXLAT_ERR_NOMETH)
        return FAIL(error, ERROR_CORRUPT, "0x%" PRIx64 " is not a mapped address", address);
    if (translated != ADDRXLAT_OK)
        return fail_read(text_or(addrxlat_ctx_get_err(dump->translator), "its page table cannot be read"),
                         translated == ADDRXLAT_ERR_NODATA, address, error);
    kdump_status status = kdump_read(dump->library, KDUMP_MACHPHYSADDR, place.addr, bytes, &size);
    return status == KDUMP_OK ||
           fail_read(library_error(dump), status == KDUMP_ERR_NODATA || status == KDUMP_ERR_EOF, address, error);
}

static bool read_virtual(void *context, uint64_t address, void *bytes, size_t size, struct error *error)
{
    struct dump *dump = context;
    if (!dump->layout) {
        *error = dump->untranslatable;
        return false;
    }
    for (size_t done = 0, part; done < size; done += part) {
        part = part_within_page(address + done, size - done);
        if (!read_within_page(dump, address + done, (char *)bytes + done, part, error))
            return false;
    }
    return true;
}

static bool open_reassembled(struct dump *dump, int *fd, struct error *error)
{
    const char *directory = text_or(getenv("TMPDIR"), "/var/tmp");
    AUTO_FREE char *path = xasprintf("%s/rdmadiag-XXXXXX", directory);
    int copy = mkostemp(path, O_CLOEXEC);
    if (copy < 0)
        return FAIL_ERRNO(error, errno, "cannot reassemble it in %s (TMPDIR chooses the place)", directory);
    unlink(path);
    bool complete = false, done = flattened_reassemble(*fd, copy, &complete, error);
    close(*fd);
    *fd = copy;
    dump->cut_short = !complete;
    return done;
}

static bool open_files(struct dump *dump, const struct crash_files *files, struct error *error)
{
    if (files->format == FORMAT_MIGRATION)
        return FAIL(error, ERROR_UNSUPPORTED,
                    "this is a guest's saved state and no kernel dump; use \"virsh dump --memory-only\"");
    for (size_t i = 0; i < files->parts.count; i++) {
        int fd = open(files->parts.items[i], O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            return FAIL_ERRNO(error, errno, "cannot open it");
        *ARRAY_PUSH(&dump->descriptors) = fd;
    }
    return files->format != FORMAT_FLATTENED || open_reassembled(dump, &dump->descriptors.items[0], error);
}

static bool read_headers(struct dump *dump, const struct crash_files *files, struct error *error)
{
    if (!(dump->library = kdump_new()))
        return FAIL(error, ERROR_SYSTEM, "cannot start libkdumpfile");
    /* Its fallback, read(), turns everything past the end of a truncated file into zeros. /proc/vmcore needs it. */
    if (!text_starts(files->parts.items[0], "/proc/"))
        kdump_set_number_attr(dump->library, KDUMP_ATTR_FILE_MMAP_POLICY, KDUMP_MMAP_ALWAYS);
    if (kdump_open_fdset(dump->library, dump->descriptors.count, dump->descriptors.items) != KDUMP_OK)
        return FAIL(error, ERROR_CORRUPT, "the dump's headers are cut short or damaged (%s)", library_error(dump));
    return true;
}

/* QEMU's compressed dumps name no architecture. */
static void guess_architecture(struct dump *dump)
{
    if (dump_architecture(dump))
        return;
    if (vmcoreinfo_text(&dump->info, "NUMBER(kimage_voffset)"))
        kdump_set_string_attr(dump->library, KDUMP_ATTR_ARCH_NAME, KDUMP_ARCH_AARCH64);
    else if (vmcoreinfo_text(&dump->info, "NUMBER(phys_base)"))
        kdump_set_string_attr(dump->library, KDUMP_ATTR_ARCH_NAME, KDUMP_ARCH_X86_64);
}

/* The library prefers CPU 0's CR3, which under page-table isolation may map no kernel memory. */
static void use_kernel_page_table(struct dump *dump)
{
    uint64_t table, physical_base;
    if (!vmcoreinfo_number(&dump->info, "SYMBOL(init_top_pgt)", &table) ||
        !vmcoreinfo_number(&dump->info, "NUMBER(phys_base)", &physical_base))
        return;
    kdump_set_number_attr(dump->library, KDUMP_ATTR_XLAT_FORCE ".rootpgt.as", ADDRXLAT_MACHPHYSADDR);
    kdump_set_address_attr(dump->library, KDUMP_ATTR_XLAT_FORCE ".rootpgt.addr",
                           table - X86_KERNEL_MAP + physical_base);
}

static bool check_architecture(struct dump *dump, struct error *error)
{
    guess_architecture(dump);
    if (!dump_architecture(dump))
        return FAIL(error, ERROR_UNSUPPORTED, "the dump names no architecture that libkdumpfile knows");
    kdump_num_t pointer_size = POINTER_SIZE, order = KDUMP_LITTLE_ENDIAN;
    kdump_get_number_attr(dump->library, KDUMP_ATTR_PTR_SIZE, &pointer_size);
    kdump_get_number_attr(dump->library, KDUMP_ATTR_BYTE_ORDER, &order);
    dump->memory.order = order == KDUMP_BIG_ENDIAN ? ORDER_BIG : ORDER_LITTLE;
    return pointer_size == POINTER_SIZE || FAIL(error, ERROR_UNSUPPORTED, "only dumps of 64-bit kernels are read");
}

static void start_translation(struct dump *dump)
{
    use_kernel_page_table(dump);
    /* This also reads the host's name, and may fail at that alone. */
    kdump_set_string_attr(dump->library, KDUMP_ATTR_OSTYPE, "linux");
    if (kdump_get_addrxlat(dump->library, &dump->translator, &dump->layout) == KDUMP_OK)
        return;
    bool short_file = text_contains(library_error(dump), "Cannot read page");
    error_set(&dump->untranslatable, short_file ? ERROR_TRUNCATED : ERROR_CORRUPT,
              "the kernel's page tables cannot be read (%s)", library_error(dump));
}

static bool adopt_vmcoreinfo(struct dump *dump)
{
    kdump_attr_t raw;
    if (kdump_get_attr(dump->library, "linux.vmcoreinfo.raw", &raw) != KDUMP_OK)
        return false;
    AUTO_FREE char *text = xstrndup(kdump_blob_pin(raw.val.blob), kdump_blob_size(raw.val.blob));
    kdump_blob_unpin(raw.val.blob);
    vmcoreinfo_init(&dump->info, text);
    return true;
}

/*
 * A hypervisor's dump has the note only if the guest had a vmcoreinfo device. The kernel's own copy
 * starts a page (vmcoreinfo_data), so look for it there.
 */
static bool search_vmcoreinfo(struct dump *dump)
{
    kdump_attr_t pages;
    kdump_num_t page_size;
    if (kdump_get_attr(dump->library, KDUMP_ATTR_FILE_PAGEMAP, &pages) != KDUMP_OK ||
        kdump_get_number_attr(dump->library, KDUMP_ATTR_PAGE_SIZE, &page_size) != KDUMP_OK)
        return false;
    for (kdump_addr_t page = 0; kdump_bmp_find_set(pages.val.bitmap, &page) == KDUMP_OK; page++) {
        char text[SMALLEST_PAGE + 1] = "";
        size_t size = SMALLEST_PAGE;
        if (interrupt_pending() ||
            kdump_read(dump->library, KDUMP_MACHPHYSADDR, page * page_size, text, &size) != KDUMP_OK)
            return false;
        if (text_starts(text, "OSRELEASE=") && text_contains(text, "\nSYMBOL(_stext)=")) {
            kdump_attr_t raw = {.type = KDUMP_BLOB, .val.blob = kdump_blob_new_dup(text, strlen(text))};
            return raw.val.blob && kdump_set_attr(dump->library, "linux.vmcoreinfo.raw", &raw) == KDUMP_OK &&
                   adopt_vmcoreinfo(dump);
        }
    }
    return false;
}

static bool load(struct dump *dump, const struct crash_files *files, struct error *error)
{
    if (!read_headers(dump, files, error))
        return false;
    if (!adopt_vmcoreinfo(dump) && !search_vmcoreinfo(dump))
        return FAIL(error, ERROR_ABSENT, "it has no VMCOREINFO, so it is damaged or is no dump of a Linux kernel");
    dump->memory = (struct memory){.read = read_virtual, .context = dump};
    if (!check_architecture(dump, error))
        return false;
    start_translation(dump);
    return true;
}

/* libkdumpfile 0.5.1 crashes on some damaged headers, if only when it is freed, so a child process tries first. */
static bool loads_in_child(struct dump *dump, const struct crash_files *files, struct error *error)
{
    struct error *outcome = mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (outcome == MAP_FAILED)
        return FAIL_ERRNO(error, errno, "cannot map memory");
    error_set(outcome, ERROR_CORRUPT, "the dump's headers are so damaged that libkdumpfile crashes on them");
    pid_t child = fork();
    if (child == 0) {
        close(STDERR_FILENO);
        prctl(PR_SET_DUMPABLE, 0);
        if (load(dump, files, error))
            error->kind = ERROR_NONE;
        *outcome = *error;
        _exit(0);
    }
    if (child < 0)
        error_set_errno(outcome, errno, "cannot start a process");
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        if (interrupt_pending())
            kill(child, SIGKILL);
    *error = *outcome;
    munmap(outcome, sizeof *outcome);
    return interrupt_pending() ? FAIL(error, ERROR_INTERRUPTED, "interrupted") : error->kind == ERROR_NONE;
}

bool dump_open(struct dump *dump, const struct crash_files *files, struct error *error)
{
    return (open_files(dump, files, error) && loads_in_child(dump, files, error) && load(dump, files, error)) ||
           FAIL_WITHIN(error, "%s", files->parts.items[0]);
}

void dump_close(struct dump *dump)
{
    if (dump->layout) {
        addrxlat_sys_decref(dump->layout);
        addrxlat_ctx_decref(dump->translator);
    }
    if (dump->library)
        kdump_free(dump->library);
    for (size_t i = 0; i < dump->descriptors.count; i++)
        close(dump->descriptors.items[i]);
    free(dump->descriptors.items);
    vmcoreinfo_deinit(&dump->info);
}

const char *dump_architecture(const struct dump *dump)
{
    return string_attribute(dump, KDUMP_ATTR_ARCH_NAME);
}

const char *dump_host_name(const struct dump *dump)
{
    return string_attribute(dump, "linux.uts.nodename");
}
