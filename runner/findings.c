#include "runner/findings.h"

#include "rules/rule.h"
#include "runner/describe.h"

#include <string.h>

enum { MAX_SHOWN_LINES = 40 };

static RuleContext context_of(const Reporter *reporter, Arena *arena, const Rule *rule,
                              const Function *kernel) {
    return (RuleContext){.report = reporter->report, .arena = arena, .rule = rule, .kernel = kernel};
}

static void mark_seen(const Reporter *reporter, Finding *finding, const Trial *trial) {
    finding->confirmation = CONFIRMATION_CONFIRMED;
    finding->command = describe_command(reporter->report->arena, reporter->unit, reporter->options, trial);
}

static char **lines_of(Arena *arena, const char *text) {
    return arena_own(arena, g_strsplit(text, "\n", -1), (GDestroyNotify)g_strfreev);
}

static const char *first_error(Arena *arena, const char *log) {
    char **lines = lines_of(arena, log);
    for (char **line = lines; *line; line++)
        if (strcasestr(*line, "error"))
            return g_strstrip(*line);
    return lines[0] ? lines[0] : "the driver gave no log";
}

void report_build_failure(const Reporter *reporter, Arena *arena, const Message *record) {
    const Unit *unit = reporter->unit;
    const Function *kernel = unit->kernels->len > 0 ? unit->kernels->pdata[0] : NULL;
    RuleContext ctx = context_of(reporter, arena, &rule_run_failure, kernel);
    const char *log = record_text(arena, record, 0);
    const char *output = record_text(arena, record, PART_OUTPUT);
    const bool was_refused = record->header.kind == RECORD_REFUSED;
    const char *cause =
        was_refused ? first_error(arena, log) : arena_printf(arena, "the compiler stopped (%s)", log);

    Finding *finding = rule_report(&ctx, kernel ? kernel->loc : (Loc){unit->source, 0, 0},
                                   "the program does not build on %s: %s", reporter->device_name, cause);
    if (*(was_refused ? log : output))
        finding_set_help(reporter->report, finding, "the build log says:\n%s", was_refused ? log : output);
    mark_seen(reporter, finding, NULL);
}

// A user who is surprised by a failure should see which parts of the launch are not their own.
static void relate_choices(const Reporter *reporter, Finding *finding, const Trial *trial,
                           const Ensure *ensure) {
    for (unsigned i = 0; i < trial->kernel->param_count; i++) {
        const Variable *param = trial->kernel->variables[i];
        const BufferOrigin *origin = &trial->origins[i];
        if (!origin->is_guessed && !(origin->is_inferred && ensure && ensure_uses(ensure, param)))
            continue;
        finding_relate(reporter->report, finding, param->loc,
                       "'%s' has no `arg` line, and was given %" G_GUINT64_FORMAT " element%s%s", param->name,
                       trial->launch.args[i].size / param_element(param)->size,
                       trial->launch.args[i].size == param_element(param)->size ? "" : "s",
                       origin->is_guessed ? " as a guess" : "");
    }
}

static void relate_unwritten(const Reporter *reporter, Finding *finding, const Trial *trial,
                             const Variable *param) {
    const uint64_t size = param_element(param)->size;
    for (uint64_t at = 0; at < trial->launch.args[param->index].size; at += size) {
        if (contents_are_poison(trial->contents[param->index].after + at, size)) {
            finding_relate(reporter->report, finding, param->loc,
                           "the kernel never wrote %s[%" G_GUINT64_FORMAT "]", param->name, at / size);
            return;
        }
    }
}

void report_wrong_result(const Reporter *reporter, Arena *arena, const Trial *trial, const Ensure *ensure,
                         const char *detail) {
    RuleContext ctx = context_of(reporter, arena, &rule_wrong_result, trial->kernel);
    Finding *finding = rule_report(&ctx, ensure->loc, "%s (%s)", detail, describe_trial(arena, trial));
    for (unsigned i = 0; i < trial->kernel->param_count; i++) {
        const Variable *param = trial->kernel->variables[i];
        if (trial->origins[i].is_poisoned && !trial->origins[i].is_guessed && ensure_uses(ensure, param))
            relate_unwritten(reporter, finding, trial, param);
    }
    relate_choices(reporter, finding, trial, ensure);
    finding_set_help(
        reporter->report, finding,
        "this is the smallest launch that broke it on %s; if the kernel is not meant for it, say so "
        "with `assume`",
        reporter->device_name);
    mark_seen(reporter, finding, trial);
}

void report_launch_failure(const Reporter *reporter, Arena *arena, const Trial *trial,
                           const Execution *execution) {
    const Message *record = execution->record;
    const char *what = NULL;
    const char *help =
        "check each index against its buffer's length, and the `arg` lines that give those lengths";
    if (record->header.kind == RECORD_TIMED_OUT) {
        what = arena_printf(arena, "did not finish within %g s", reporter->options->timeout_seconds);
        help =
            "look for a loop that never ends, or for work-items that wait for each other; if the kernel is "
            "only slow, raise --timeout";
    } else if (record->header.kind == RECORD_CRASHED) {
        what = arena_printf(arena, "crashed with \"%s\"", record_text(arena, record, 0));
    } else {
        what = arena_printf(arena, "wrote %s[%" G_GUINT64_FORMAT "], past the end of its buffer,",
                            execution->overrun->name, execution->overrun_index);
    }
    RuleContext ctx = context_of(reporter, arena, &rule_run_failure, trial->kernel);
    Finding *finding = rule_report(&ctx, trial->kernel->loc, "'%s' %s on %s (%s)", trial->kernel->name, what,
                                   reporter->device_name, describe_trial(arena, trial));
    relate_choices(reporter, finding, trial, NULL);
    finding_set_help(reporter->report, finding, "%s", help);
    mark_seen(reporter, finding, trial);
}

void report_output(const Reporter *reporter, Arena *arena, const Function *kernel, const Message *record) {
    char **lines = lines_of(arena, record_text(arena, record, PART_OUTPUT));
    for (unsigned i = 0; lines[i] && i <= MAX_SHOWN_LINES; i++)
        report_add_notice(reporter->report, reporter->unit->source->path,
                          i < MAX_SHOWN_LINES
                              ? arena_printf(arena, "'%s' printed: %s", kernel->name, lines[i])
                              : arena_printf(arena, "'%s' printed more", kernel->name));
}
