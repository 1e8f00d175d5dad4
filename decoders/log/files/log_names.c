#include "decoders/log/files/log_names.h"

#include <fnmatch.h>

#include "base/text.h"
#include "decoders/input/rotation.h"
#include "decoders/log/ascii.h"

static bool matches_any(const char *name, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

/* In an archive, sys/ may come before the sos_commands/ that would show what this folder is. */
static bool is_collected(const char *name, const char *end)
{
    AUTO_FREE char *folder = xstrndup(name, (size_t)(end - name));
    return fnmatch(COLLECTED_FOLDER, folder, 0) == 0;
}

size_t sosreport_root_length(const char *path)
{
    static const char *const top_entries[] = {
        "sos_commands/*", "sos_logs/*", "sos_reports/*", "sos_strings/*", "var/*", "proc/*", "sys/*",
        "etc/*",          "usr/*",      "lib/*",         "boot/*",        "run/*", "root/*", NULL};
    for (const char *name = path, *slash; (slash = strchr(name, '/')); name = slash + 1) {
        if (name > path && text_starts(name, "sos_") && matches_any(name, top_entries))
            return (size_t)(name - path);
        /* An archive, or a folder of several reports, may be named like one. */
        if (text_starts(name, "sosreport-") && (!strchr(slash + 1, '/') || matches_any(slash + 1, top_entries)))
            return (size_t)(slash + 1 - path);
        if (is_collected(name, slash) && matches_any(slash + 1, top_entries))
            return (size_t)(slash + 1 - path);
    }
    return 0;
}

bool sosreport_is_log(const char *name)
{
    /* The copies that dmesg -T and journalctl -o verbose make say nothing new. */
    static const char *const logs[] = {"sos_commands/kernel/dmesg",
                                       "sos_commands/general/dmesg",
                                       "sos_commands/logs/journalctl*",
                                       "sos_strings/*/var.log.*",
                                       "sos_strings/logs/journalctl*",
                                       "var/log/messages*",
                                       "var/log/syslog*",
                                       "var/log/kern*",
                                       "var/log/dmesg*",
                                       "var/log/ceph/*.log*",
                                       "var/log/slurm*",
                                       "var/adm/ras/mmfs.log*",
                                       "var/crash/*dmesg*",
                                       "sys/fs/pstore/*",
                                       NULL};
    return matches_any(name, logs) && !strstr(name, "verbose") && !strstr(name, "disk-usage");
}

int sosreport_log_rank(const char *name)
{
    if (strstr(name, "dmesg") || strstr(name, "pstore"))
        return 2;
    /* Syslog's files reach furthest back, and the journal adds what they lack. */
    return strstr(name, "journalctl") ? 1 : 0;
}

bool sosreport_is_host_name(const char *name)
{
    return text_in_words(name, "hostname sos_commands/host/hostname sos_commands/general/hostname "
                               "proc/sys/kernel/hostname etc/hostname");
}

char *sosreport_host_from_root(const char *root)
{
    const char *host = NULL;
    for (const char *at = root; (at = strstr(at, "sosreport-")); at++)
        host = at + strlen("sosreport-");
    for (const char *end = host; end && *end && *end != '/'; end++)
        if (end > host && fnmatch("-20[0-9][0-9][-0-9][0-9][0-9]*", end, 0) == 0)
            return xstrndup(host, (size_t)(end - host));
    return NULL;
}

bool is_system_log(const char *path)
{
    static const char *const names[] = {"messages",   "syslog", "kern",        "kern.log",  "debug",         "warn",
                                        "daemon.log", "dmesg",  "journalctl*", "var.log.*", "vmcore-dmesg*", NULL};
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    AUTO_FREE char *base = xstrndup(name, rotation_base_length(name));
    return matches_any(base, names);
}
