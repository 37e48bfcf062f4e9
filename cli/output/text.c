// The two forms for people: `text` with excerpts, and `concise` with one line a finding.
#include "cli/output/format.h"

#include "cli/output/excerpt.h"

#include <string.h>

static void write_footnote(const Printer *printer, const Finding *finding, const char *title,
                           const char *text) {
    if (!text)
        return;
    const unsigned gutter = excerpt_gutter(finding);
    printer_text(printer, STYLE_BLUE, "%*s = ", (int)gutter, "");
    printer_text(printer, STYLE_BOLD, "%s: ", title);
    printer_lines(printer, STYLE_PLAIN, gutter + (unsigned)(strlen(" = : ") + strlen(title)), text);
}

static void write_finding(const Printer *printer, const Finding *finding) {
    static const char *const confirmations[] = {
        [CONFIRMATION_NOT_RUN] = NULL,
        [CONFIRMATION_NOT_REPRODUCED] = "not reproduced on a device",
        [CONFIRMATION_CONFIRMED] = "confirmed on a device",
    };
    printer_text(printer, severity_style(finding->severity), "%s[%s]", severity_name(finding->severity),
                 finding->rule);
    printer_text(printer, STYLE_BOLD, ": ");
    printer_lines(printer, STYLE_BOLD, 4, finding->message);
    excerpt_write(printer, finding);
    write_footnote(printer, finding, "kernel", finding->kernel);
    write_footnote(printer, finding, "note", confirmations[finding->confirmation]);
    write_footnote(printer, finding, "help", finding->help);
    write_footnote(printer, finding, "repeat", finding->command);
    printer_end_line(printer);
}

static void write_verdicts(const Printer *printer, const Report *report) {
    static const Style styles[] = {[VERDICT_UNKNOWN] = STYLE_BOLD,
                                   [VERDICT_SAFE] = STYLE_GREEN,
                                   [VERDICT_CONDITIONAL] = STYLE_YELLOW,
                                   [VERDICT_FAULTY] = STYLE_RED};
    for (unsigned i = 0; i < report->kernels->len; i++) {
        const KernelResult *kernel = report->kernels->pdata[i];
        printer_text(printer, STYLE_PLAIN, "%s:%u: kernel %s is ", kernel->file, kernel->line, kernel->name);
        printer_text(printer, styles[kernel->verdict], "%s", verdict_name(kernel->verdict));
        if (kernel->reason && *kernel->reason)
            printer_text(printer, STYLE_PLAIN, ": %s", kernel->reason);
        printer_end_line(printer);
    }
}

static void write_extent(const Printer *printer, const Options *options, const Results *results) {
    const GPtrArray *kernels = results->report->kernels;
    unsigned launches = 0;
    unsigned launched = 0;
    for (unsigned i = 0; i < kernels->len; i++) {
        const KernelResult *kernel = kernels->pdata[i];
        launches += kernel->launches;
        launched += kernel->launches > 0;
    }
    printer_text(printer, STYLE_PLAIN, " in %u file%s", results->file_count,
                 plural_ending(results->file_count));
    if (kernels->len == 0)
        return;
    printer_text(printer, STYLE_PLAIN, " (%u kernel%s", kernels->len, plural_ending(kernels->len));
    if (options->command == COMMAND_RUN || options->confirms)
        printer_text(printer, STYLE_PLAIN, "; %u run on a device, in %u launch%s", launched, launches,
                     launches == 1 ? "" : "es");
    printer_text(printer, STYLE_PLAIN, ")");
}

static void write_summary(const Printer *printer, const Options *options, const Results *results) {
    const Report *report = results->report;
    unsigned counts[SEVERITY_ERROR + 1] = {0};
    for (unsigned i = 0; i < report->findings->len; i++)
        counts[((const Finding *)report->findings->pdata[i])->severity]++;

    const char *separator = "Found ";
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--) {
        if (counts[severity] == 0)
            continue;
        printer_text(printer, STYLE_PLAIN, "%s", separator);
        printer_text(printer, severity_style(severity), "%u %s%s", counts[severity], severity_name(severity),
                     plural_ending(counts[severity]));
        separator = ", ";
    }
    if (report->findings->len == 0)
        printer_text(printer, report->failures->len ? STYLE_PLAIN : STYLE_GREEN, "No %sfindings",
                     options->baseline || options->new_baseline ? "new " : "");
    write_extent(printer, options, results);
    printer_text(printer, STYLE_PLAIN, ".");
    if (report->failures->len > 0)
        printer_text(printer, STYLE_RED, " The check is incomplete.");
    printer_end_line(printer);
}

void format_text(const Printer *printer, const Options *options, const Results *results) {
    const Report *report = results->report;
    for (unsigned i = 0; i < report->findings->len; i++)
        write_finding(printer, report->findings->pdata[i]);
    if (options->shows_verdicts && report->kernels->len > 0) {
        write_verdicts(printer, report);
        printer_end_line(printer);
    }
    if (results->file_count > 0)
        write_summary(printer, options, results);
}

void format_concise(const Printer *printer, const Options *options, const Report *report) {
    for (unsigned i = 0; i < report->findings->len; i++) {
        const Finding *finding = report->findings->pdata[i];
        g_autofree char *place = position_name(&finding->position);
        g_autofree char *message = g_strdelimit(g_strdup(finding->message), "\n\t", ' ');
        printer_text(printer, STYLE_BOLD, "%s: ", place);
        printer_text(printer, severity_style(finding->severity), "%s: ", severity_name(finding->severity));
        printer_text(printer, STYLE_PLAIN, "%s [%s]", message, finding->rule);
        printer_end_line(printer);
    }
    if (options->shows_verdicts)
        write_verdicts(printer, report);
}
