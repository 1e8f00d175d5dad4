#include "replay/bundled.h"

#include "base/text.h"
#include "model/scenario_file.h"

const struct bundled_scenario bundled_scenarios[] = {
    {"retry-exceeded", "Three writes into a silent path: status 12, then flushes",
     "provider rxe\ntimeout 16\nretry 5\nfault silent for 8\n"},
    {"short-blip", "A loss that retransmission hides", "provider rxe\ntimeout 16\nretry 5\nfault silent for 0.6\n"},
    {"endless-retry", "Soft-RoCE takes retry 7 to mean for ever", "provider rxe\nretry 7\nfault silent for forever\n"},
    {"lost-acks", "The peer gets the data, but its ACKs are lost", "timeout 18\nfault replies-lost for 90\n"},
    {"rnr-exceeded", "The peer has no receive posted",
     "operation send\nrnr_retry 3\nmin_rnr_timer 0\nfault no-receive for 5\n"},
    {"nccl-link-flap", "A port flaps three times under an NCCL job", "ulp nccl\nfault flap for 6 every 20 times 3\n"},
    {"nccl-dead-peer", "An NCCL rank's host dies", "ulp nccl\nfault dead-peer\n"},
    {"ucx-switch-reboot", "A switch reboots under an MPI job", "ulp ucx\nfault silent for 90\n"},
    {"nvme-reconnect", "NVMe-oF loses its port for 30 s and reconnects", "ulp nvme\nfault port-down for 30\n"},
    {"nvme-multipath", "The same, with a second path", "ulp nvme\npaths 2\nfault port-down for 30\n"},
    {"nvme-ctrl-loss", "The outage outlasts ctrl_loss_tmo", "ulp nvme\nctrl_loss_tmo 30\nfault port-down for 120\n"},
    {"nfs-hard-mount", "A hard NFS mount waits four minutes", "ulp nfs\nfault port-down for 240\n"},
    {"nfs-soft-mount", "A soft NFS mount gives up", "ulp nfs\nmount soft\ntimeo 100\nfault port-down for 240\n"},
    {"nfs-cable-pull", "Cable pull on mlx4; one shared CQ, as before Linux 3.16",
     "provider mlx4\nulp nfs\ntimeout 18\ncq shared\nfault port-down for 60\n"},
    {"nfs-cable-pull-split", "The same cable pull, with split CQs",
     "provider mlx4\nulp nfs\ntimeout 18\ncq split\nfault port-down for 60\n"},
    {"iser-target-reboot", "An iSER target takes three minutes to reboot", "ulp iser\nfault dead-peer for 180\n"},
    {"srp-fast-fail", "SRP fails its I/O at fast_io_fail_tmo", "ulp srp\nfault port-down for 60\n"},
    {"iwarp-link-loss", "On iWARP, TCP's back-off sets the stall", "provider cxgb4\nfault port-down for 8\n"},
    {0},
};

const struct bundled_scenario *bundled_scenario_find(const char *name)
{
    for (const struct bundled_scenario *bundled = bundled_scenarios; bundled->name; bundled++)
        if (text_equal(bundled->name, name))
            return bundled;
    return NULL;
}

bool bundled_scenario_load(const struct bundled_scenario *bundled, struct scenario *scenario, struct error *error)
{
    AUTO_STRBUF struct strbuf file = {0};
    strbuf_printf(&file, "rdmadiag-scenario 1\ntitle %s\n%s", bundled->title, bundled->statements);
    return scenario_parse(scenario, bundled->name, file.bytes, file.length, error);
}
