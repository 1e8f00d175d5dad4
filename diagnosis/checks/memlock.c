/* Registered memory counts against RLIMIT_MEMLOCK, unless the process has CAP_IPC_LOCK. */
#include "diagnosis/checks/check.h"

#define FIX \
    "Make it unlimited where the job starts: limits.conf, LimitMEMLOCK=infinity in its unit (slurmd's too), or " \
    "--ulimit memlock=-1 for a container."
#define FIX_OR_ASK "Judge the job itself with --pid. " FIX

enum { OLD_DEFAULT = 64 << 10, KERNEL_DEFAULT = 8 << 20, ROOMY = 1 << 30 };

static void judge_process(struct exam *exam, const char *process)
{
    const struct state *state = exam->state;
    bool is_shell = text_equal(process, SUBJECT_SHELL);
    const char *name = fact_text(state, process, FACT_NAME);
    const char *whose = is_shell ? "this shell's" : name ? say(exam, "%s's", name) : "its";
    struct opt_int limit = fact_int(state, process, FACT_MEMLOCK);
    int64_t pinned = fact_int(state, process, FACT_PINNED).value;
    const char *seen =
        say(exam, "%s memlock limit is %s", whose, limit.known ? size_in_words(exam, limit.value) : "unlimited");
    if (pinned)
        seen = say(exam, "%s, with %s pinned", seen, size_in_words(exam, pinned));
    bool nearly_full = pinned && pinned >= limit.value - limit.value / 10;
    bool too_low = limit.value <= (chosen_pid(exam).known ? KERNEL_DEFAULT : OLD_DEFAULT);
    const char *fix = is_shell ? FIX_OR_ASK : FIX;

    if (!limit.known || (limit.value >= ROOMY && !nearly_full))
        judge_pass(exam, "%s", seen);
    else if (fact_is(state, process, FACT_IPC_LOCK, "yes"))
        judge(exam, CHECK_WARN, fix, "%s; CAP_IPC_LOCK exempts it, but not jobs of other users", seen);
    else
        judge(exam, nearly_full || too_low ? CHECK_FAIL : CHECK_WARN, fix,
              "%s; registering memory beyond the limit fails with ENOMEM", seen);
}

void check_memlock(struct exam *exam)
{
    struct word_list processes = judged_processes(exam);
    for (size_t i = 0; i < processes.count; i++) {
        exam->subject = processes.items[i];
        if (fact_text(exam->state, exam->subject, FACT_MEMLOCK))
            judge_process(exam, exam->subject);
        else if (chosen_pid(exam).known)
            judge_lacking(exam, "that process's limits");
        else if (i == 0)
            judge(exam, CHECK_UNKNOWN, "Name one of the job's processes with --pid.",
                  "the limit belongs to each process, and none was chosen");
    }
}
