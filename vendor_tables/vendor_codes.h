/* What adapters add to a status. A `family` is a word of event.driver: mlx5, cxgb4, efa ... */
#pragma once

#include "model/event.h"
#include "vendor_tables/code.h"

struct site;

/* One meaning of a vendor_err. Absent keys fit anything. */
struct vendor_code {
    const char *family;
    int64_t vendor_err;
    struct opt_int status; /* the verbs status that it comes with */
    struct opt_int hw_syndrome;
    enum event_side side;
    struct opt_int usual_hw_syndrome; /* seen with it, though the meaning does not depend on that */
    const char *name;                 /* the driver's constant; NULL where the vendor publishes none */
    const char *meaning;              /* one or two sentences */
    enum cause_class cause;           /* where the meaning points to one */
    const char *check;                /* may be NULL */
    bool harmless;
    enum grade grade;
    const char *source;
};

struct vendor_query {
    const struct site *site; /* may be NULL */
    const char *family;      /* NULL: any */
    struct opt_int vendor_err;
    struct opt_int status;
    struct opt_int hw_syndrome;
    enum event_side side;
};

/* The rows that fit, the site's first: start `*position` at 0 and call until NULL. */
const struct vendor_code *vendor_code_next(const struct vendor_query *query, size_t *position);
/*
 * The meaning of a completion's vendor_err, or NULL. The family is event->driver, else its cqe_format.
 * Where the event names neither, a row is given only if status and code together fit a ConnectX or irdma
 * row, so say whose meaning it is (row->family).
 */
const struct vendor_code *vendor_code_for_event(const struct event *event, const struct site *site);

/* The status that a driver gives to its own completion code: the CQE syndrome of mlx5, mlx4 and mthca, a cxgb4
 * T4_ERR, or the raw status of efa, bnxt_re, hns, erdma and ionic. Only bnxt_re needs the side. */
struct opt_int status_from_syndrome(const char *family, int64_t syndrome, enum event_side side);
/* The same from a vendor_err, for the families in which that decides the status. */
struct opt_int status_from_vendor_err(const char *family, int64_t vendor_err, enum event_side side);
/* The driver's name for a syndrome: "LOCAL_PROT_ERR". NULL for an unknown one. */
const char *syndrome_name(const char *family, int64_t syndrome);
