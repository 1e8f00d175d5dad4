/* --hosts FILE, in any encoding. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/sources/hosts_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int descriptor = memfd_create("hosts", 0);
    if (write(descriptor, data, size) != (ssize_t)size)
        abort();
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", descriptor);
    struct diagnosis *diagnosis = diagnosis_create(NULL);
    struct error error;
    hosts_file_load(path, diagnosis, &error);
    diagnosis_destroy(diagnosis);
    close(descriptor);
    return 0;
}
