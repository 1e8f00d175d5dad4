#include "diagnosis/suspects/accuse.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "diagnosis/incident/describe.h"
#include "diagnosis/incident/peer_log.h"
#include "diagnosis/suspects/faults.h"
#include "vendor_tables/statuses.h"

/*
 * Clocks across a cluster are not trusted to order errors, so nothing here asks who was first.
 * A host is suspect when others name it as their peer, or when it alone has a fault of its own.
 */

/* Silence and teardown spread from a failed host; a protection error or a dead port here does not. */
static bool may_be_caused_elsewhere(const struct incident_draft *draft)
{
    const struct note *trigger = draft->trigger;
    return trigger->severity <= SEVERITY_VAGUE || opt_is(trigger->event->wc_status, WC_RETRY_EXC_ERR) ||
           trigger->event->symptom == SYMPTOM_NO_TRANSPORT;
}

static bool accuses_peer(const struct incident_draft *draft)
{
    struct opt_int status = draft->trigger->event->wc_status;
    return may_be_caused_elsewhere(draft) || opt_is(status, WC_REM_OP_ERR) || opt_is(status, WC_RNR_RETRY_EXC_ERR) ||
           opt_is(status, WC_REM_ACCESS_ERR);
}

static void count_accusations(struct wave *wave)
{
    for (size_t i = 0; i < wave->drafts.count; i++) {
        const struct incident_draft *draft = wave->drafts.items[i];
        const struct member *accuser = &wave->members.items[draft->host->index];
        if (accuser->first_error != draft || !draft->peer || text_equal(draft->peer_name, accuser->name) ||
            !accuses_peer(draft) || (draft->trigger->severity == SEVERITY_ECHO) != wave->only_echoes)
            continue;
        struct member *accused = draft->peer_host && !draft->peer_presumed
                                     ? &wave->members.items[draft->peer_host->index]
                                     : wave_member(wave, draft->peer);
        if (!accused->named_by++)
            accused->first_accuser = draft;
        wave->accusations++;
    }
}

/* A fault that many hosts share singles none of them out. */
static bool fault_stands_out(const struct wave *wave, const struct member *member)
{
    size_t sharing = wave->hosts_with[member->fault];
    return member->fault && (sharing == 1 || sharing * 10 <= wave->failed_hosts);
}

/* With n errors naming peers at random, the most-named host gets a handful, never a third. */
static bool votes_stand_out(const struct wave *wave, const struct member *member)
{
    return member->named_by >= 2 && (2 * member->named_by > wave->accusations ||
                                     (member->named_by >= 8 && 3 * member->named_by >= wave->accusations));
}

static bool others_suffered(const struct wave *wave, const struct member *member)
{
    if (wave->failed_hosts > (member->first_error != NULL))
        return true;
    for (size_t i = 0; member->fault > FAULT_PROCESS_DIED && i < wave->outputs.count; i++)
        if (wave->outputs.items[i]->timed_out.entries.count && wave->members.count > 1)
            return true;
    return false;
}

static double score_member(const struct wave *wave, const struct member *member)
{
    double score = votes_stand_out(wave, member) ? 100.0 * (double)member->named_by / (double)wave->accusations : 0;
    bool is_unfit = member->fault == FAULT_HARDWARE && (member->is_named || wave->members.count > 1);
    bool differs = member->fault_words && member->fault != FAULT_HARDWARE;
    if (is_unfit || differs || (fault_stands_out(wave, member) && others_suffered(wave, member)))
        score += 20 + 3 * member->fault + (member->named_by ? 20 : 0);
    return score;
}

static int by_score(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score) : strcmp(a->name, b->name);
}

static void describe_fault(const struct member *member, struct strbuf *text)
{
    if (member->fault_words) {
        strbuf_add(text, member->fault_words);
        return;
    }
    if (member->fault == FAULT_LINK && event_is_link_down(member->fault_note->event)) {
        strbuf_add(text, "its port went down");
    } else {
        strbuf_add(text, "there ");
        describe_event(member->fault_note->event, text);
    }
    if (!member->first_accuser)
        return;
    struct opt_real lead = seconds_across_hosts(&member->fault_note->first, &member->first_accuser->trigger->first);
    if (!lead.known || lead.value == 0)
        return;
    strbuf_add(text, " ");
    describe_seconds(lead.value, text);
    strbuf_add(text, lead.value > 0 ? " earlier" : " after the first of them by its own clock");
}

static void describe_silence(const struct member *member, struct strbuf *text)
{
    const struct log_time *when = member->first_accuser ? &member->first_accuser->trigger->first : NULL;
    const struct note *note = when ? host_find_in_other_zone(member->host, when) : NULL;
    if (!note) {
        strbuf_add(text, ", and it logged no error within ten minutes of them");
        return;
    }
    double lead = seconds_across_hosts(&note->first, when).value;
    strbuf_add(text, ", and there ");
    describe_event(note->event, text);
    strbuf_printf(text,
                  " %g h %s by its own clock: the same moment, if the logs keep different time zones (%s names none)",
                  round(fabs(lead) / 1800) / 2, lead > 0 ? "earlier" : "later",
                  when->time.has_zone ? note->first.file : when->file);
}

static const char *give_reason(const struct wave *wave, const struct member *member)
{
    AUTO_STRBUF struct strbuf text = {0};
    if (member->named_by)
        strbuf_printf(&text, "%s is the peer in %zu of %zu first error%s", member->name, member->named_by,
                      wave->accusations, text_plural(wave->accusations));
    else
        strbuf_printf(&text, "%s %s", member->name,
                      member->fault_words && member->fault != FAULT_HARDWARE ? "differs" : "has a fault of its own");
    if (member->fault) {
        strbuf_add(&text, member->named_by ? ", and " : ": ");
        describe_fault(member, &text);
    } else if (!member->host) {
        strbuf_add(&text, "; no log given is known to be its own");
    } else if (!member->first_error) {
        describe_silence(member, &text);
    }
    return arena_strdup(wave->arena, strbuf_text(&text));
}

static struct suspect accuse(const struct wave *wave, const struct member *member, bool has_rival)
{
    bool by_votes = votes_stand_out(wave, member) && !wave->only_echoes;
    bool stands_out = fault_stands_out(wave, member) || member->fault == FAULT_HARDWARE || member->is_proven;
    bool by_fault = stands_out && member->fault >= FAULT_LOCAL_ERROR && member->named_by;
    enum action action = stands_out ? fault_action(wave, member) : ACTION_INVESTIGATE;
    /* Between two suspects, only one whose own hardware failed is drained. */
    if (action == ACTION_DRAIN && has_rival && member->fault != FAULT_HARDWARE && !member->is_proven &&
        !member->named_by)
        action = ACTION_INVESTIGATE;
    bool is_likely = (by_votes && (member->named_by > 2 || member->fault)) || (by_fault && !has_rival) ||
                     member->is_proven || action == ACTION_DRAIN;
    return (struct suspect){
        .host = member->name,
        .is_named = member->is_named,
        .text = give_reason(wave, member),
        .confidence = is_likely ? CONFIDENCE_LIKELY : CONFIDENCE_POSSIBLE,
        .class = member->fault ? member->fault_class : CAUSE_PEER,
        .action = action,
        .jobs = 1,
        .named_by = member->named_by,
        .first_errors = wave->accusations,
        .event = member->fault_note ? member->fault_note->event : NULL,
    };
}

/* The function in which every first error struck, if they are all the kernel's own; else NULL. */
static const char *shared_oops(const struct wave *wave)
{
    const char *function = NULL;
    for (size_t i = 0; i < wave->drafts.count; i++) {
        const struct event *trigger = wave->drafts.items[i]->trigger->event;
        if (trigger->kind != EVENT_OOPS || !trigger->function || (function && !text_equal(function, trigger->function)))
            return NULL;
        function = trigger->function;
    }
    return function;
}

static const char *verdict_without_suspect(const struct wave *wave, struct arena *arena)
{
    const char *function = shared_oops(wave);
    if (function)
        return arena_printf(arena,
                            "No one host stands out: the kernels of %zu hosts failed in the same function, %s. Look "
                            "at the kernel and drivers that they share.",
                            wave->failed_hosts, function);
    if (!wave->timed)
        return arena_printf(arena,
                            "No one host stands out among the %zu that failed. Their logs share no clock, so the "
                            "failures may be unrelated: gather them with calendar times.",
                            wave->failed_hosts);
    if (wave->hosts_with[FAULT_LINK] > 1)
        return arena_printf(arena,
                            "No one host stands out: ports on %zu hosts failed or changed together. Look at the "
                            "switch, power or subnet manager that they share.",
                            wave->hosts_with[FAULT_LINK]);
    if (wave->hosts_with[FAULT_LOCAL_ERROR] > 1)
        return arena_printf(arena,
                            "No one host stands out: %zu hosts each had a local error. Look at the settings and "
                            "software that they share.",
                            wave->hosts_with[FAULT_LOCAL_ERROR]);
    return arena_printf(arena,
                        "No one host stands out among the %zu that failed together: %s. Look at the fabric and the "
                        "settings that they share, and at any host whose log is missing.",
                        wave->failed_hosts,
                        wave->accusations ? "their errors name no common peer" : "their errors name no peer");
}

static void point_drafts(const struct wave *wave, const struct member *first, struct accusation *accusation)
{
    /* A failed check alone does not put a host among those that failed together. */
    bool took_part = first->named_by || first->in_job || first->fault_note || !first->host;
    for (size_t i = 0; took_part && i < wave->drafts.count; i++) {
        struct incident_draft *draft = wave->drafts.items[i];
        if (draft->host != first->host && may_be_caused_elsewhere(draft))
            draft->suspect = accusation->suspects;
        else if (draft->host == first->host && first->fault == FAULT_LACKS_ADAPTER && first->is_proven)
            draft->oddity = accusation->suspects;
    }
    if (wave->drafts.count || !wave->job_used_rdma)
        return;
    bool is_own = first->fault == FAULT_LACKS_ADAPTER && first->is_proven && first->host && first->fault_note;
    accusation->host = is_own ? first->host : wave->timed_out_host;
    accusation->unreported = is_own ? first->fault_note : wave->timeout;
}

struct accusation wave_accuse(struct wave *wave)
{
    wave_list_members(wave);
    count_accusations(wave);
    wave->only_echoes = wave->accusations == 0;
    if (wave->only_echoes)
        count_accusations(wave);
    faults_find_logged(wave);
    faults_find_oddities(wave);
    FOR_EACH (member, wave->members.items, wave->members.count)
        wave->hosts_with[member->fault]++;
    size_t scored = 0;
    struct member *ranked = wave->members.items;
    FOR_EACH (member, ranked, wave->members.count)
        member->score = score_member(wave, member);
    FOR_EACH (member, ranked, wave->members.count)
        if (member->score > 0)
            ranked[scored++] = *member;
    if (scored)
        qsort(ranked, scored, sizeof(*ranked), by_score);

    struct accusation accusation = {.suspects = arena_alloc(wave->arena, scored * sizeof(struct suspect))};
    for (size_t i = 0; i < scored && accusation.count < MOST_SUSPECTS_OF_WAVE; i++)
        if (ranked[i].score > ranked[0].score / 2 || ranked[i].fault == FAULT_HARDWARE)
            accusation.suspects[accusation.count++] =
                accuse(wave, &ranked[i], i || (scored > 1 && ranked[1].score > ranked[0].score - 10));
    if (accusation.count)
        point_drafts(wave, ranked, &accusation);
    else if (wave->failed_hosts > 1)
        accusation.verdict = verdict_without_suspect(wave, wave->arena);
    wave_drop_members(wave);
    return accusation;
}
