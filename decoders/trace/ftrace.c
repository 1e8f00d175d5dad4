/* Formats: kernel/trace/trace.c and trace_output.c of Linux 6.1 and 6.12, and trace-cmd 3.1. */
#include "decoders/trace/ftrace.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "decoders/input/walk.h"
#include "decoders/trace/payload.h"

enum { LINE_LIMIT = 1 << 20, STACK_LIMIT = 4096, BLOCK_SIZE = 1 << 16, TIME_DIGITS_LIMIT = 24 };

#define DIGITS "0123456789"
#define TRACE_DAT_MAGIC "\x17\x08\x44tracing"

static void deliver(struct ftrace_reader *reader, struct trace_record *record)
{
    record->line = reader->lines;
    reader->understood++;
    reader->sink.accept(reader->sink.context, record);
}

static void end_stack(struct ftrace_reader *reader)
{
    if (reader->stack.length > 0)
        deliver(reader, &(struct trace_record){.kind = TRACE_STACK, .cpu = reader->cpu, .stack = reader->stack.bytes});
    strbuf_truncate(&reader->stack, 0);
    reader->in_stack = false;
}

static void add_frame(struct ftrace_reader *reader, char *frame)
{
    frame[strcspn(frame, " +")] = '\0';
    if (*frame && reader->stack.length + strlen(frame) < STACK_LIMIT)
        strbuf_join(&reader->stack, " ", frame);
}

static char *skip_blanks(char *text)
{
    return text + strspn(text, " \t");
}

static bool read_cpu(const char *text, unsigned *cpu)
{
    unsigned long number = strtoul(text, NULL, 10);

    *cpu = (unsigned)number;
    return isdigit((unsigned char)*text) && number < TRACE_CPU_LIMIT;
}

/* "# entries-in-buffer/entries-written: 10/25", "##### CPU 2 buffer started", "CPU:2 [LOST 7 EVENTS]" */
static bool read_loss(struct ftrace_reader *reader, const char *text)
{
    static const char header[] = "# entries-in-buffer/entries-written:";
    static const char started[] = "##### CPU ";
    struct trace_record record = {.kind = TRACE_LOST};

    if (text_starts(text, header)) {
        char *slash = NULL;
        unsigned long long kept = strtoull(text + strlen(header), &slash, 10);

        reader->understood++;
        if (*slash == '/' && strtoull(slash + 1, NULL, 10) > kept)
            deliver(reader, &(struct trace_record){.kind = TRACE_OVERRUN});
        return true;
    }
    if ((text_starts(text, started) && read_cpu(text + strlen(started), &record.cpu)) ||
        (text_starts(text, "CPU:") && strstr(text, "EVENTS") && read_cpu(text + strlen("CPU:"), &record.cpu))) {
        deliver(reader, &record);
        return true;
    }
    return false;
}

/* The "[003]" that follows the task, whose name may hold anything. */
static char *find_cpu(char *text, unsigned *cpu)
{
    for (char *open = strstr(text, " ["); open; open = strstr(open + 1, " [")) {
        size_t digits = strspn(open + 2, DIGITS);

        if (digits >= 3 && text_starts(open + 2 + digits, "] ") && read_cpu(open + 2, cpu))
            return open;
    }
    return NULL;
}

/* "kworker/u4:0-13", perhaps followed by "(   13)", the thread group. */
static bool read_task(char *text, char *end, struct trace_record *record)
{
    *end = '\0';
    if (text_ends(text, ")") && strrchr(text, '('))
        end = strrchr(text, '(');
    while (end > text && end[-1] == ' ')
        end--;
    *end = '\0';

    char *dash = strrchr(text, '-');
    if (!dash || !text_to_int(dash + 1, 10, &record->pid))
        return false;
    *dash = '\0';
    record->task = text;
    return true;
}

/* Returns what follows "12.345678:". */
static char *read_time(char *text, struct trace_record *record)
{
    size_t length = strspn(text, DIGITS ".");

    if (length == 0 || length > TIME_DIGITS_LIMIT || text[length] != ':')
        return NULL;
    text[length] = '\0';
    record->time_is_count = !strchr(text, '.');
    return text_to_real(text, &record->time) ? skip_blanks(text + length + 1) : NULL;
}

/* Returns the event's name and payload. The column of flags ("d.h1.") is optional. */
static char *read_header(char *text, struct trace_record *record)
{
    char *cpu = find_cpu(text, &record->cpu);

    if (!cpu)
        return NULL;

    char *column = skip_blanks(strchr(cpu, ']') + 1);
    char *event = read_time(column, record);
    if (!event)
        event = read_time(skip_blanks(column + strcspn(column, " ")), record);
    return event && read_task(text, cpu, record) ? event : NULL;
}

static void read_record(struct ftrace_reader *reader, char *text)
{
    struct trace_record record = {0};
    bool may_be_mapping = strstr(text, "IOMMU: iova=");
    char *event = read_header(text, &record);

    if (event)
        reader->cpu = record.cpu;
    if (text_contains(event, "<stack trace")) {
        reader->in_stack = true;
        return;
    }
    if (event) {
        char *colon = event + strcspn(event, ": ");
        char *payload = *colon ? skip_blanks(colon + 1) : colon;

        *colon = '\0';
        if (trace_payload_read(event, payload, &record)) {
            deliver(reader, &record);
            return;
        }
    }
    /* A damaged record is as good as lost. */
    if (event || (may_be_mapping && reader->understood > 0))
        deliver(reader, &(struct trace_record){.kind = TRACE_LOST, .cpu = reader->cpu});
}

static void read_line(struct ftrace_reader *reader)
{
    reader->lines++;
    if (reader->line.length == 0)
        return;

    char *text = skip_blanks(reader->line.bytes);
    text[strcspn(text, "\r")] = '\0';
    if (reader->in_stack && text_starts(text, "=> ")) {
        add_frame(reader, text + strlen("=> "));
    } else {
        end_stack(reader);
        if (!read_loss(reader, text))
            read_record(reader, text);
    }
    strbuf_truncate(&reader->line, 0);
}

void ftrace_push(struct ftrace_reader *reader, const char *bytes, size_t size)
{
    while (size > 0) {
        const char *newline = memchr(bytes, '\n', size);
        size_t length = newline ? (size_t)(newline - bytes) : size;
        size_t room = LINE_LIMIT - reader->line.length;

        strbuf_append(&reader->line, bytes, length < room ? length : room);
        if (!newline)
            return;
        read_line(reader);
        bytes += length + 1;
        size -= length + 1;
    }
}

void ftrace_end(struct ftrace_reader *reader)
{
    if (reader->line.length > 0)
        read_line(reader);
    end_stack(reader);
    strbuf_deinit(&reader->line);
    strbuf_deinit(&reader->stack);
}

static bool read_member(void *context, struct input_member *member, struct error *error)
{
    struct ftrace_reader *reader = context;
    AUTO_FREE char *block = xcalloc(BLOCK_SIZE, 1);
    ssize_t size = 0;

    for (bool first = true; (size = input_read(member, block, BLOCK_SIZE, error)) > 0; first = false) {
        if (interrupt_pending())
            return FAIL(error, ERROR_INTERRUPTED, "interrupted");
        if (first && text_starts(block, TRACE_DAT_MAGIC))
            return FAIL(error, ERROR_UNSUPPORTED,
                        "%s is trace-cmd's binary file; turn it into text with `trace-cmd report`", member->path);
        ftrace_push(reader, block, (size_t)size);
    }
    return size == 0;
}

static bool is_whole_file(void *context, const char *name)
{
    (void)context;
    return *name == '\0';
}

bool ftrace_read_path(const char *path, struct trace_sink sink, struct error *error)
{
    struct ftrace_reader reader = {.sink = sink};
    /* The members of a directory or an archive would not be one trace. */
    struct input_visitor visitor = {.context = &reader, .wants = is_whole_file, .visit = read_member};
    bool read = input_walk(path, &visitor, error);

    ftrace_end(&reader);
    if (read && reader.understood == 0)
        return FAIL(error, ERROR_UNSUPPORTED,
                    "%s is not the text of a kernel trace; `rdmadiag iommu --recipe` shows how to capture one", path);
    return read;
}
