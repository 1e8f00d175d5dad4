#include "cli/output/redact_address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

enum { MAC_SIZE = 6, GUID_SIZE = 8, GID_SIZE = 16, IPOIB_ADDRESS_SIZE = 20, CONTEXT_LENGTH = 20 };

void address_book_deinit(struct address_book *book)
{
    map_deinit(&book->networks);
    map_deinit(&book->ipv4_hosts);
    map_deinit(&book->identifiers);
}

static size_t number_of(struct map *map, const void *original, size_t size)
{
    return map_index(map, original, size) + 1;
}

static void put_number(uint8_t *bytes, size_t size, size_t number)
{
    for (; size--; number >>= 8)
        bytes[size] = (uint8_t)number;
}

static bool all_are(const uint8_t *bytes, size_t size, uint8_t value)
{
    while (size && bytes[size - 1] == value)
        size--;
    return size == 0;
}

/* Addresses that share a /24 still do. 240/4 is reserved, so no stand-in is anyone's address. */
static void replace_ipv4(struct address_book *book, uint8_t bytes[4])
{
    if (bytes[0] == 0 || bytes[0] == 127 || bytes[0] == 255)
        return;
    size_t network = number_of(&book->networks, bytes, 3);
    uintptr_t host = (uintptr_t)map_get_bytes(&book->ipv4_hosts, bytes, 4);
    if (!host) {
        void **last_host = map_slot_bytes(&book->ipv4_hosts, bytes, 3);
        host = (uintptr_t)*last_host + 1;
        *last_host = (void *)host;
        *map_slot_bytes(&book->ipv4_hosts, bytes, 4) = (void *)host;
    }
    put_number(bytes, 4, (size_t)240 << 24 | network << 8 | (host & 0xff));
}

/* The first byte marks it as locally administered. */
static void replace_identifier(struct address_book *book, uint8_t *bytes, size_t size)
{
    if (all_are(bytes, size, 0) || all_are(bytes, size, 0xff))
        return;
    put_number(bytes, size, number_of(&book->identifiers, bytes, size));
    bytes[0] = 2;
}

static void replace_gid(struct address_book *book, uint8_t bytes[GID_SIZE])
{
    bool embeds_ipv4 = all_are(bytes, 10, 0) && all_are(bytes + 10, 2, 0xff);
    if (embeds_ipv4)
        replace_ipv4(book, bytes + 12);
    if (embeds_ipv4 || bytes[0] == 0xff || all_are(bytes, GID_SIZE - 1, 0)) /* multicast and loopback name nobody */
        return;
    bool is_link_local = bytes[0] == 0xfe && bytes[1] == 0x80;
    if (!is_link_local && !all_are(bytes, GUID_SIZE, 0)) {
        put_number(bytes + 4, 4, number_of(&book->networks, bytes, GUID_SIZE));
        put_number(bytes, 4, 0x20010db8);
    }
    replace_identifier(book, bytes + GUID_SIZE, GUID_SIZE);
}

static bool context_has(const char *key, const char *text, size_t at, const char *words)
{
    size_t start = at > CONTEXT_LENGTH ? at - CONTEXT_LENGTH : 0;
    AUTO_FREE char *context = xasprintf("%s %.*s", text_or(key, ""), (int)(at - start), text + start);
    AUTO_FREE char *list = xstrdup(words);
    char *position;
    for (const char *word = strtok_r(list, " ", &position); word; word = strtok_r(NULL, " ", &position))
        if (strcasestr(context, word))
            return true;
    return false;
}

static size_t replace_dotted(struct address_book *book, const char *key, const char *text, size_t at,
                             struct strbuf *out)
{
    size_t length = 0;
    for (int part = 0; part < 4; part++) {
        size_t digits = strspn(text + at + length, "0123456789");
        if (!digits || (part < 3 && text[at + length + digits] != '.'))
            return 0;
        length += digits + (part < 3);
    }
    AUTO_FREE char *dotted = xstrndup(text + at, length);
    uint8_t bytes[4];
    if (inet_pton(AF_INET, dotted, bytes) != 1 || text_starts(dotted, "2.6.") ||
        context_has(key, text, at, "version firmware fw_ver"))
        return 0;
    replace_ipv4(book, bytes);
    strbuf_printf(out, "%u.%u.%u.%u", bytes[0], bytes[1], bytes[2], bytes[3]);
    return length;
}

/* Hex digits in groups of one even width, with colons between. Returns their length in the text. */
static size_t read_groups(const char *text, uint8_t bytes[IPOIB_ADDRESS_SIZE], size_t *size)
{
    size_t width = strspn(text, HEX_DIGITS);
    size_t length = 0;
    *size = 0;
    while (width && width % 2 == 0 && *size + width / 2 <= IPOIB_ADDRESS_SIZE) {
        for (size_t end = length + width; length < end; length += 2) {
            int64_t byte = 0;
            text_to_int((char[]){text[length], text[length + 1], '\0'}, 16, &byte);
            bytes[(*size)++] = (uint8_t)byte;
        }
        if (text[length] != ':' || strspn(text + length + 1, HEX_DIGITS) != width)
            return text[length] == ':' && text[length + 1] == ':' ? 0 : length;
        length++;
    }
    return 0;
}

/* Sixteen bytes after "0x", or the second of two halves: 0x0000000000000001:0x0002c90300000001. */
static bool is_srp_port_id(const char *text, size_t at, size_t size)
{
    size_t first_half = strlen("0x0000000000000001:0x");
    if (size == GID_SIZE)
        return at >= 2 && text_starts(text + at - 2, "0x");
    return at >= first_half && text_starts(text + at - first_half, "0x") && text_starts(text + at - 3, ":0x");
}

/* Unbroken hex is mostly a pointer. A node without a description goes by its GUID. */
static bool is_identifier(const struct address_book *book, const char *key, const char *text, size_t at,
                          const uint8_t *bytes, size_t size)
{
    return text_in_words(key, "name host peer subject") || is_srp_port_id(text, at, size) ||
           map_get_bytes(&book->identifiers, bytes, size) ||
           context_has(key, text, at, "guid gid port service_id id_ext");
}

static size_t replace_groups(struct address_book *book, const char *key, const char *text, size_t at,
                             struct strbuf *out)
{
    uint8_t bytes[IPOIB_ADDRESS_SIZE];
    size_t size;
    size_t length = read_groups(text + at, bytes, &size);
    size_t width = strspn(text + at, HEX_DIGITS);
    bool in_netdev_name = at >= strlen("enx") && text_starts(text + at - strlen("enx"), "enx");
    bool is_mac = size == MAC_SIZE && (width == 2 || in_netdev_name);
    if (!length || (size != GUID_SIZE && size < GID_SIZE && !is_mac))
        return 0;
    bool is_unbroken = length == width;
    if (is_unbroken && !is_mac && !is_identifier(book, key, text, at, bytes, size))
        return 0;
    /* Four groups may be the start of a longer IPv6 address. */
    if (!is_unbroken && text[at + length] == ':' && isxdigit((unsigned char)text[at + length + 1]) && size < GID_SIZE)
        return 0;
    if (size < GID_SIZE)
        replace_identifier(book, bytes, size);
    else
        replace_gid(book, bytes + size - GID_SIZE);
    for (size_t i = 0; i < size; i++)
        strbuf_printf(out, "%s%02x", i && 2 * i % width == 0 ? ":" : "", bytes[i]);
    return length;
}

/* perftest prints a GID as sixteen decimal bytes: "GID: 254:128:00:00:...". */
static size_t replace_decimal_gid(struct address_book *book, const char *key, const char *text, size_t at,
                                  struct strbuf *out)
{
    uint8_t bytes[GID_SIZE];
    size_t length = 0;
    for (size_t i = 0; i < GID_SIZE; i++) {
        const char *group = text + at + length;
        size_t digits = strspn(group, "0123456789");
        if (digits < 2 || digits > 3 ||
            (i + 1 < GID_SIZE ? group[digits] != ':' : isalnum((unsigned char)group[digits])))
            return 0;
        unsigned long byte = strtoul(group, NULL, 10);
        if (byte > UINT8_MAX)
            return 0;
        bytes[i] = (uint8_t)byte;
        length += digits + (i + 1 < GID_SIZE);
    }
    if (length == 3 * GID_SIZE - 1 && !context_has(key, text, at, "GID:")) /* as good in hex */
        return 0;
    replace_gid(book, bytes);
    for (size_t i = 0; i < GID_SIZE; i++)
        strbuf_printf(out, "%s%02u", i ? ":" : "", bytes[i]);
    return length;
}

static size_t replace_ipv6(struct address_book *book, const char *text, struct strbuf *out)
{
    char spelled[INET6_ADDRSTRLEN];
    size_t length = strspn(text, HEX_DIGITS ":.");
    if (length >= sizeof(spelled))
        length = sizeof(spelled) - 1;
    uint8_t bytes[GID_SIZE];
    /* A port or punctuation may follow. C++ names such as "a::b" are too short or have no digit. */
    for (; length >= strlen("fd::10"); length--) {
        snprintf(spelled, sizeof(spelled), "%.*s", (int)length, text);
        if (isalnum((unsigned char)text[length]) || !strpbrk(spelled, "0123456789") ||
            inet_pton(AF_INET6, spelled, bytes) != 1)
            continue;
        replace_gid(book, bytes);
        strbuf_add(out, inet_ntop(AF_INET6, bytes, spelled, sizeof(spelled)));
        return length;
    }
    return 0;
}

size_t address_book_replace(struct address_book *book, const char *key, const char *text, size_t at, struct strbuf *out)
{
    /* A letter may come before: NCCL prints "remoteGidsfe80::1". */
    unsigned char before = at ? (unsigned char)text[at - 1] : ' ';
    bool is_hex = isxdigit((unsigned char)text[at]);
    if ((!is_hex && text[at] != ':') || isxdigit(before))
        return 0;
    size_t length = replace_decimal_gid(book, key, text, at, out);
    if (!length)
        length = replace_groups(book, key, text, at, out);
    if (!length)
        length = replace_ipv6(book, text + at, out);
    bool continues_number = before == '.' && at > 1 && isdigit((unsigned char)text[at - 2]);
    return length || continues_number ? length : replace_dotted(book, key, text, at, out);
}
