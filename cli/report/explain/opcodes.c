#include "cli/report/explain/topic.h"
#include "vendor_tables/operations.h"

static const struct {
    const char *family;
    const char *source;
} opcode_tables[] = {
    {"mlx5", "Linux include/linux/mlx5/device.h; rdma-core providers/mlx5/mlx5dv.h"},
    {"cxgb4", "Linux drivers/infiniband/hw/cxgb4/t4fw_ri_api.h"},
};

/* `*position` counts through every byte value of each table in turn. */
static const struct wqe_opcode *next_opcode(const struct question *question, size_t *position, size_t *table)
{
    struct readings readings = subject_readings(&topic_opcode, question->subject);
    while ((*table = *position / 256) < ARRAY_SIZE(opcode_tables)) {
        const char *family = opcode_tables[*table].family;
        const struct wqe_opcode *opcode = wqe_opcode_find(family, (int64_t)((*position)++ % 256));
        if (opcode && question_allows(question, family) &&
            (!question->subject || readings_have(&readings, opcode->value) ||
             text_equal_nocase(opcode->name, question->subject)))
            return opcode;
    }
    return NULL;
}

static bool knows_opcode(const struct topic *topic, const struct question *question)
{
    (void)topic;
    return next_opcode(question, &(size_t){0}, &(size_t){0});
}

static void answer_opcode(struct output *output, struct footnotes *notes, const struct topic *topic,
                          const struct question *question)
{
    struct readings readings = subject_readings(topic, question->subject);
    size_t position = 0;
    size_t table;
    report_readings(output, &readings);
    emit_array_begin(output, "conditions");
    for (const struct wqe_opcode *opcode; (opcode = next_opcode(question, &position, &table));) {
        AUTO_FREE char *lead = xasprintf("%-5s 0x%02x  ", opcode_tables[table].family, opcode->value);
        emit_object_begin(output, NULL);
        emit_string(output, "driver", NULL, opcode_tables[table].family);
        emit_int(output, "value", NULL, some_int(opcode->value));
        emit_string(output, "name", NULL, opcode->name);
        emit_string(output, "operation", NULL, opcode->operation);
        report_claim(output, notes, lead, opcode->name, GRADE_SOURCE, opcode_tables[table].source);
        emit_object_end(output);
    }
    emit_array_end(output);
    emit_gap(output);
    emit_text(output, STYLE_PLAIN,
              "These are the opcodes in a raw CQE. The opcode that a program prints from a failed completion is junk. "
              "On mlx5 the kernel posts both REG_MR and LOCAL_INV as UMR.");
}

const struct topic topic_opcode = {
    .name = "opcode",
    .aliases = "opcodes wqe-opcode",
    .summary = "the WQE opcode in an mlx5 or cxgb4 CQE",
    .example = "0x25",
    .hex = true,
    .open = true,
    .knows = knows_opcode,
    .answer = answer_opcode,
};
