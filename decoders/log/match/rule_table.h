/* All rules, compiled, with a scanner for their anchors. */
#pragma once

#include "base/map.h"
#include "decoders/log/match/guard.h"

enum rule_role {
    ROLE_SPECIFIC,
    ROLE_FALLBACK,
    ROLE_MARKER,  /* an emitter's mark */
    ROLE_HEX_ROW, /* wakes collectors */
    ROLE_FRAMING, /* a line that an earlier stage reads */
    ROLE_COUNT
};

struct compiled_set {
    const struct log_rule_set *set;
    struct fixed_fields constants;
    const struct template *context;
};

struct compiled_rule {
    enum rule_role role;
    const struct log_rule *rule; /* for a specific or fallback rule, as are the next four */
    const struct compiled_set *set;
    struct fixed_fields constants;
    ARRAY_OF(uint32_t) completers; /* the rules that complete this one */
    unsigned patience;             /* the longest `within` among them */
    const char *source;
    const struct template *template;
    struct anchor_set anchors; /* none for a rule that is tried only while another waits */
    struct guard guard;
};

struct rule_table {
    ARRAY_OF(struct compiled_rule) rules;
    ARRAY_OF(const struct log_collector *) collectors;
    struct scanner *scanner;
    struct map anchors;         /* from text to struct anchor_rules, in the scanner's order */
    struct map loose_templates; /* those of log_line_match(), by the address of the source */
    struct template_store store;
};

/* Without `sets` it is the table of the built-in rules and collectors, which is compiled once and then shared. */
struct rule_table *rule_table_open(const struct log_rule_set *const *sets,
                                   const struct log_collector *const *collectors, struct error *error);
void rule_table_close(struct rule_table *table);

static inline unsigned rule_patience(const struct log_rule *rule)
{
    return rule->within ? rule->within : 4;
}

/* The rules worth trying on one line. */
struct candidates {
    const struct rule_table *table;
    uint32_t *rules;
    size_t count;
    unsigned roles; /* a bit for each role among them */
    bool anchored;  /* an anchor was found, whatever else is listed */
    bool *listed;   /* by rule */
};

void candidates_init(struct candidates *candidates, const struct rule_table *table);
void candidates_deinit(struct candidates *candidates);

static inline void candidates_add(struct candidates *candidates, uint32_t rule)
{
    if (candidates->listed[rule])
        return;
    candidates->listed[rule] = true;
    candidates->rules[candidates->count++] = rule;
    candidates->roles |= 1U << candidates->table->rules.items[rule].role;
}

/* Adds the rules that have this anchor. */
void candidates_add_users(struct candidates *candidates, uint32_t anchor);
/* Adds every rule that has an anchor. */
void candidates_add_all(struct candidates *candidates);
void candidates_clear(struct candidates *candidates);

static inline bool candidates_have(const struct candidates *candidates, enum rule_role role)
{
    return candidates->roles & 1U << role;
}
