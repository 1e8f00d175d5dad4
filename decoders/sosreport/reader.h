/* Shared by the parsers of each command's output. */
#pragma once

#include "base/text.h"
#include "decoders/sosreport/sosreport.h"
#include "model/facts.h"

struct sos_reader {
    const struct tree *tree;
    struct state *state;
    struct arena *arena; /* lasts for the reading; the state gets copies */
    /*
     * Nothing in a sosreport says which netdev an RDMA port has, but both carry the low half of the
     * default GID, which is made from the MAC address or is the port's GUID. Both hold it as 16 hex digits.
     */
    struct map port_ids;      /* by "DEVICE/PORT" */
    struct map netdevs_by_id; /* the names */
};

/* A command's saved output, for the caller to cut up, or NULL. sos names it after the command line. */
char *sos_output(const struct sos_reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);
/* The last 16 hex digits of a GUID, GID or hardware address, or NULL if it has fewer. */
char *sos_interface_id(const char *text, struct arena *arena);

void sos_read_verbs(struct sos_reader *reader);
void sos_read_perfquery(struct sos_reader *reader, const struct state_port *port);
void sos_read_lspci(struct sos_reader *reader);
void sos_read_devlink(struct sos_reader *reader);
/* Reads the output of ip, and gives ports their netdevs and devices their PCI functions. */
void sos_read_netdevs(struct sos_reader *reader);
void sos_read_ethtool(struct sos_reader *reader, const struct state_port *port, const char *netdev);
