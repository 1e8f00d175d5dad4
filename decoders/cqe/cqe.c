#include "decoders/cqe/cqe.h"

#include <string.h>

#include "base/text.h"
#include "decoders/cqe/hex.h"
#include "decoders/cqe/layout.h"
#include "vendor_tables/operations.h"
#include "vendor_tables/statuses.h"
#include "vendor_tables/vendor_codes.h"

static const struct {
    const char *name;
    size_t size;
    int requester_kind; /* values of the field with CQE_ROLE_KIND */
    int responder_kind;
} formats[CQE_FORMAT_COUNT] = {
    [CQE_MLX5] = {"mlx5", 64, 0xd, 0xe},
    [CQE_MLX4] = {"mlx4", 32, 0x5e, 0x1e},
    [CQE_MTHCA] = {"mthca", 32, 0xff, 0xfe},
    [CQE_CXGB4] = {"cxgb4", 64, 1, 0},
};

const char *cqe_format_name(enum cqe_format format)
{
    return formats[format].name;
}

enum cqe_format cqe_format_from_name(const char *name)
{
    for (enum cqe_format format = CQE_MLX5; format < CQE_FORMAT_COUNT; format++)
        if (text_equal(name, formats[format].name))
            return format;
    return CQE_FORMAT_NONE;
}

size_t cqe_format_size(enum cqe_format format)
{
    return formats[format].size;
}

void cqe_put(struct cqe *cqe, size_t offset, const uint8_t *bytes, size_t count)
{
    size_t size = formats[cqe->format].size;
    if (offset >= size || count == 0)
        return;
    if (count > size - offset)
        count = size - offset;
    memcpy(cqe->bytes + offset, bytes, count);
    cqe->known |= UINT64_MAX >> (CQE_MAX_SIZE - count) << offset;
}

enum event_side cqe_side(const struct cqe *cqe)
{
    struct opt_int kind = cqe_role_value(cqe, CQE_ROLE_KIND);
    if (opt_is(kind, formats[cqe->format].requester_kind))
        return SIDE_REQUESTER;
    return opt_is(kind, formats[cqe->format].responder_kind) ? SIDE_RESPONDER : SIDE_UNKNOWN;
}

static bool zero_where_known(const struct cqe *cqe, size_t offset, size_t count)
{
    for (size_t i = offset; i < offset + count; i++)
        if ((cqe->known >> i & 1) && cqe->bytes[i])
            return false;
    return true;
}

bool cqe_plausible(const struct cqe *cqe)
{
    enum event_side side = cqe_side(cqe);
    struct opt_int syndrome = cqe_role_value(cqe, CQE_ROLE_SYNDROME);
    if (side == SIDE_UNKNOWN || !syndrome.known || syndrome.value == 0)
        return false;
    if (cqe->format == CQE_MTHCA && !zero_where_known(cqe, 0, 1)) /* the driver takes all 32 bits as the QPN */
        return false;
    return status_from_syndrome(formats[cqe->format].name, syndrome.value, side).known;
}

static void write_hex(const struct cqe *cqe, char hex[CQE_HEX_SIZE])
{
    static const char digits[] = "0123456789abcdef";
    size_t size = formats[cqe->format].size;
    if (cqe->format == CQE_CXGB4 && cqe->known >> size / 2 == 0)
        size /= 2;
    for (size_t i = 0; i < size; i++) {
        bool known = cqe->known >> i & 1;
        hex[2 * i] = (char)(known ? digits[cqe->bytes[i] >> 4] : '?');
        hex[2 * i + 1] = (char)(known ? digits[cqe->bytes[i] & 0xf] : '?');
    }
    hex[2 * size] = '\0';
}

static void set_known(struct opt_int *member, struct opt_int value)
{
    if (value.known)
        *member = value;
}

static void decode_operation(const struct cqe *cqe, enum event_side side, struct event *event)
{
    const char *operation = side == SIDE_RESPONDER ? "RECV" : NULL;
    struct opt_int opcode = cqe_role_value(cqe, CQE_ROLE_WQE_OPCODE);
    /* cxgb4 names the incoming operation too, and of those only a SEND uses a receive. */
    if (opcode.known && (side == SIDE_REQUESTER || cqe->format == CQE_CXGB4)) {
        event->wqe_opcode = opcode;
        const struct wqe_opcode *known = wqe_opcode_find(formats[cqe->format].name, opcode.value);
        if (side == SIDE_REQUESTER || !known || !text_equal(known->operation, "SEND"))
            operation = known ? known->operation : NULL;
    }
    event->operation = text_or(operation, event->operation);
}

static struct opt_int decode_status(const struct cqe *cqe, enum event_side side, struct opt_int syndrome)
{
    if (!syndrome.known)
        return syndrome;
    struct opt_int status = status_from_syndrome(formats[cqe->format].name, syndrome.value, side);
    if (status.known || side == SIDE_UNKNOWN)
        return status;
    /* What each driver makes of a syndrome that it does not know. */
    return some_int(cqe->format == CQE_CXGB4 ? WC_FATAL_ERR : WC_GENERAL_ERR);
}

void cqe_decode(const struct cqe *cqe, struct event *event, char hex[CQE_HEX_SIZE])
{
    enum event_side side = cqe_side(cqe);
    struct opt_int syndrome = cqe_role_value(cqe, CQE_ROLE_SYNDROME);
    write_hex(cqe, hex);
    event->kind = EVENT_COMPLETION;
    event->cqe = hex;
    event->cqe_format = event->driver = formats[cqe->format].name;
    if (side != SIDE_UNKNOWN)
        event->side = side;
    set_known(&event->syndrome, syndrome);
    set_known(&event->wc_status, decode_status(cqe, side, syndrome));
    set_known(&event->vendor_err, cqe->format == CQE_CXGB4 ? syndrome : cqe_role_value(cqe, CQE_ROLE_VENDOR_ERR));
    set_known(&event->qpn, cqe_role_value(cqe, CQE_ROLE_QPN));
    set_known(&event->wqe_index, cqe_role_value(cqe, CQE_ROLE_WQE_INDEX));
    set_known(&event->hw_syndrome, cqe_role_value(cqe, CQE_ROLE_HW_SYNDROME));
    set_known(&event->hw_syndrome_type, cqe_role_value(cqe, CQE_ROLE_HW_SYNDROME_TYPE));
    decode_operation(cqe, side, event);
}

bool cqe_from_event(const struct event *event, struct cqe *cqe)
{
    *cqe = (struct cqe){.format = cqe_format_from_name(event->cqe_format)};
    const char *hex = text_or(event->cqe, "");
    for (size_t i = 0; i < CQE_MAX_SIZE && hex[0] && hex[1]; i++, hex += 2)
        if (hex_digit_value(hex[0]) >= 0 && hex_digit_value(hex[1]) >= 0)
            cqe_put(cqe, i, &(uint8_t){hex_byte_value(hex)}, 1);
    return cqe->known != 0;
}
