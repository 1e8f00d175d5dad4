#include "cli/hosts_file.h"

#include <string.h>

#include "base/file.h"
#include "cli/report/output.h"

enum { LARGEST_HOSTS_FILE = 64 * 1024 * 1024 };

bool hosts_file_load(const char *path, struct diagnosis *diagnosis, struct error *error)
{
    AUTO_STRBUF struct strbuf content = {0};
    if (!file_read(path, LARGEST_HOSTS_FILE, &content, error))
        return false;
    char *rest = content.bytes;
    for (size_t number = 1; rest; number++) {
        char *line = strsep(&rest, "\n");
        line[strcspn(line, "#")] = '\0';
        char *position;
        const char *address = strtok_r(line, " \t\r", &position);
        const char *host = address ? strtok_r(NULL, " \t\r", &position) : NULL;
        if (address && !host)
            report_problem("%s:%zu: expected an address and a host name; skipping the line", path, number);
        for (const char *name = host ? address : NULL; name; name = strtok_r(NULL, " \t\r", &position))
            diagnosis_name_address(diagnosis, name, host);
    }
    return true;
}
