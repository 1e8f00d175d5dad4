#include <errno.h>
#include <string.h>

#include "base/interrupt.h"
#include "cli/shell/console.h"
#include "cli/shell/shell.h"

enum { LONGEST_LINE = 1024 * 1024 };

enum exit_status shell_run_script(struct session *session)
{
    session->in_shell = true;
    CLEANUP(console_deinit) struct console console = {.session = session};
    AUTO_FREE char *line = xcalloc(LONGEST_LINE, 1);
    while (!session->leaving && !interrupt_pending() && fgets(line, LONGEST_LINE, stdin)) {
        size_t length = strcspn(line, "\n");
        if (!line[length] && !feof(stdin)) {
            report_problem(
                "standard input is no script: it has a NUL byte or a line over 1 MiB. For a log, use 'rdmadiag log'.");
            return EXIT_TROUBLE;
        }
        line[length] = '\0';
        console_take_line(&console, line);
    }
    if (interrupt_pending())
        return EXIT_TROUBLE;
    if (ferror(stdin)) {
        report_problem("cannot read standard input: %s", strerror(errno));
        return EXIT_TROUBLE;
    }
    console_end_paste(&console);
    return console.status;
}
