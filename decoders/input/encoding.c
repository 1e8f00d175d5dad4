#include "decoders/input/encoding.h"

#include <elf.h>
#include <string.h>

#define MAGIC(text) (text), sizeof(text) - 1
#define VMCORE_ADVICE "a kernel crash dump, not a log; read it with \"rdmadiag vmcore\""

static const struct {
    const char *magic;
    size_t size;
    const char *what;
} known_binaries[] = {
    {MAGIC("KDUMP   "), VMCORE_ADVICE},
    {MAGIC("DISKDUMP"), VMCORE_ADVICE},
    {MAGIC("makedumpfile\0"), VMCORE_ADVICE},
    {MAGIC(ELFMAG), "a program or library, not a log"},
    {MAGIC("LPKSHHRH"), "a binary journal; pipe in \"journalctl --file FILE -o export\" instead"},
    {MAGIC("\x17\x08\x44tracing"), "a binary trace; \"rdmadiag iommu\" reads the output of \"trace-cmd report\""},
    {MAGIC("\xd4\xc3\xb2\xa1"), "a packet capture, not a log"},
    {MAGIC("\x0a\x0d\x0d\x0a\0"), "a packet capture, not a log"},
    {MAGIC("%PDF-"), "a PDF file; copy the log out of it as text"},
    {MAGIC("\x89PNG"), "a picture; rdmadiag needs the log as text"},
    {MAGIC("\xff\xd8\xff"), "a picture; rdmadiag needs the log as text"},
    {MAGIC("7z\xbc\xaf\x27\x1c"), "a 7-Zip archive; unpack it first"},
    {MAGIC("Rar!\x1a\x07"), "a RAR archive; unpack it first"},
};

static bool starts_with(const char *sample, size_t size, const char *magic, size_t magic_size)
{
    return size >= magic_size && memcmp(sample, magic, magic_size) == 0;
}

static bool is_printable(unsigned char c)
{
    return c >= ' ' || (c >= '\a' && c <= '\r') || c == 0x1b;
}

/* Without a byte order mark, ASCII text in UTF-16 has a NUL in every other byte. */
static bool has_wide_ascii(const char *sample, size_t size, size_t text_byte)
{
    size_t units = size < 1024 ? size / 2 : 512;
    size_t ascii = 0;
    for (size_t i = 0; i < units; i++)
        ascii += is_printable((unsigned char)sample[2 * i + text_byte]) && !sample[2 * i + 1 - text_byte];
    return units >= 4 && ascii > units * 9 / 10;
}

enum text_encoding encoding_detect(const char *sample, size_t size)
{
    if (starts_with(sample, size, MAGIC("\xff\xfe\0\0")))
        return ENCODING_UTF32_LITTLE;
    if (starts_with(sample, size, MAGIC("\0\0\xfe\xff")))
        return ENCODING_UTF32_BIG;
    if (starts_with(sample, size, MAGIC("\xff\xfe")) || has_wide_ascii(sample, size, 0))
        return ENCODING_UTF16_LITTLE;
    if (starts_with(sample, size, MAGIC("\xfe\xff")) || has_wide_ascii(sample, size, 1))
        return ENCODING_UTF16_BIG;
    return !memchr(sample, '\n', size) && memchr(sample, '\r', size) ? ENCODING_CARRIAGE_RETURNS : ENCODING_PLAIN;
}

static bool is_elf_core(const char *sample, size_t size)
{
    if (size < EI_NIDENT + 2 || !starts_with(sample, size, MAGIC(ELFMAG)))
        return false;
    return sample[EI_NIDENT + (sample[EI_DATA] == ELFDATA2MSB)] == ET_CORE;
}

/* A log may hold the NULs of a crash or the noise of a serial line, as long as a good part of it is lines of text. */
static bool is_mostly_binary(const char *sample, size_t size)
{
    size_t counted = 0;
    size_t controls = 0;
    size_t in_clean_lines = 0;
    size_t clean_run = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned char c = (unsigned char)sample[i];
        if (!c && i && !sample[i - 1])
            continue;
        counted++;
        controls += !is_printable(c);
        clean_run = is_printable(c) ? clean_run + 1 : 0;
        if (c == '\n' || i + 1 == size) {
            in_clean_lines += clean_run >= 24 ? clean_run : 0;
            clean_run = 0;
        }
    }
    return controls > 2 && controls > counted / 20 && in_clean_lines < counted / 4;
}

bool encoding_check_text(const char *sample, size_t size, struct error *error)
{
    if (is_elf_core(sample, size))
        return FAIL(error, ERROR_UNSUPPORTED, "this looks like " VMCORE_ADVICE);
    for (size_t i = 0; i < ARRAY_SIZE(known_binaries); i++)
        if (starts_with(sample, size, known_binaries[i].magic, known_binaries[i].size))
            return FAIL(error, ERROR_UNSUPPORTED, "this is %s", known_binaries[i].what);
    if (encoding_detect(sample, size) <= ENCODING_CARRIAGE_RETURNS && is_mostly_binary(sample, size))
        return FAIL(
            error, ERROR_UNSUPPORTED,
            "this is a binary file, not a log; rdmadiag reads text, also in gzip, xz, zstd, bzip2, tar and zip");
    return true;
}

static void add_utf8(struct strbuf *text, uint32_t code_point)
{
    static const uint8_t leaders[] = {0, 0xc0, 0xe0, 0xf0};
    if (code_point > 0x10ffff || (code_point >= 0xd800 && code_point <= 0xdfff))
        code_point = 0xfffd;
    unsigned followers = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    strbuf_add_char(text, (char)(leaders[followers] | code_point >> 6 * followers));
    while (followers--)
        strbuf_add_char(text, (char)(0x80 | (code_point >> 6 * followers & 0x3f)));
}

static void add_unit(struct text_converter *converter, uint32_t unit, struct strbuf *text)
{
    uint32_t high = converter->high_surrogate;
    converter->high_surrogate = unit >= 0xd800 && unit < 0xdc00 ? unit : 0;
    if (high && unit >= 0xdc00 && unit <= 0xdfff)
        add_utf8(text, 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)));
    else if (!converter->high_surrogate)
        add_utf8(text, unit);
}

/* iconv() would stop at each bad unit, and needs modules that small systems lack. */
void text_convert(struct text_converter *converter, const char *bytes, size_t size, struct strbuf *text)
{
    enum text_encoding encoding = converter->encoding;
    unsigned unit_size = encoding >= ENCODING_UTF32_LITTLE ? 4 : 2;
    bool big_endian = encoding == ENCODING_UTF16_BIG || encoding == ENCODING_UTF32_BIG;
    for (size_t i = 0; i < size; i++) {
        uint32_t byte = (unsigned char)bytes[i];
        if (encoding == ENCODING_CARRIAGE_RETURNS) {
            strbuf_add_char(text, (char)(byte == '\r' ? '\n' : byte));
            continue;
        }
        converter->unit =
            big_endian ? converter->unit << 8 | byte : converter->unit | byte << 8 * converter->unit_bytes;
        if (++converter->unit_bytes == unit_size) {
            add_unit(converter, converter->unit, text);
            converter->unit = converter->unit_bytes = 0;
        }
    }
}
