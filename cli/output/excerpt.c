#include "cli/output/excerpt.h"

#include "cli/output/escape.h"

#include <string.h>

// A line longer than the window, as generated code has, is cut to the part around its mark.
enum { TAB_WIDTH = 4, WINDOW_CHARACTERS = 160, WINDOW_LEAD = 40 };

typedef struct {
    const Position *position;
    const char *label;  // May be NULL.
    unsigned file_rank; // Files are shown in the order in which the finding first names them.
    bool is_main;
} Mark;

// A line as it will look, and the terminal columns that a mark covers in it.
typedef struct {
    GString *text;
    unsigned mark_start, mark_end;
} DisplayLine;

char *position_name(const Position *position) {
    if (position->line == 0)
        return g_strdup(*position->file ? position->file : "clcheck");
    return g_strdup_printf("%s:%u:%u", position->file, position->line, position->column);
}

unsigned excerpt_gutter(const Finding *finding) {
    uint32_t last = finding->position.line;
    for (unsigned i = 0; i < finding->related->len; i++)
        last = MAX(last, g_array_index(finding->related, Related, i).position.line);
    unsigned digits = 1;
    for (; last >= 10; last /= 10)
        digits++;
    return digits;
}

// The first column to show.
static uint32_t window_start(const Position *position) {
    const bool fits = position->column + WINDOW_LEAD <= WINDOW_CHARACTERS ||
                      g_utf8_strlen(position->line_text, -1) <= WINDOW_CHARACTERS;
    return fits ? 1 : position->column - WINDOW_LEAD;
}

static DisplayLine lay_out(const Position *position) {
    const uint32_t first = window_start(position);
    const uint32_t end = position->end_line == position->line ? position->end_column : UINT32_MAX;
    DisplayLine layout = {.text = g_string_new(first > 1 ? "..." : "")};
    unsigned width = (unsigned)layout.text->len;

    const char *at = g_utf8_offset_to_pointer(position->line_text, first - 1);
    for (uint32_t column = first; *at && column < first + WINDOW_CHARACTERS; column++) {
        const size_t before = layout.text->len;
        const bool is_space = g_ascii_isspace(*at);
        if (*at == '\t') {
            g_string_append_printf(layout.text, "%*s", (int)(TAB_WIDTH - width % TAB_WIDTH), "");
            at++;
        } else {
            at = escape_character(layout.text, at);
        }
        width += escaped_width(layout.text->str + before);
        if (column < position->column)
            layout.mark_start = width;
        else if (column < end && !is_space)
            layout.mark_end = width;
    }
    if (*at)
        g_string_append(layout.text, "...");
    layout.mark_end = MAX(layout.mark_end, layout.mark_start + 1);
    return layout;
}

static void write_bar(const Printer *printer, int gutter) {
    printer_text(printer, STYLE_BLUE, "%*s |", gutter, "");
}

static void write_heading(const Printer *printer, int gutter, const Mark *mark) {
    g_autofree char *name = position_name(mark->position);
    printer_text(printer, STYLE_BLUE, "%*s--> ", gutter, "");
    printer_text(printer, STYLE_PLAIN, "%s", name);
    if (mark->position->line == 0 && mark->label)
        printer_text(printer, STYLE_PLAIN, ": %s", mark->label);
    printer_end_line(printer);
}

// `previous` is the mark above it in the same file, or NULL.
static void write_mark(const Printer *printer, int gutter, const Mark *mark, const Mark *previous,
                       Style style) {
    const Position *position = mark->position;
    const uint32_t last_line = previous ? previous->position->line : 0;
    if (!previous) {
        write_bar(printer, gutter);
        printer_end_line(printer);
    } else if (position->line > last_line + 1) {
        printer_lines(printer, STYLE_BLUE, 0, "...");
    }

    const DisplayLine layout = lay_out(position);
    if (!previous || position->line != last_line ||
        window_start(position) != window_start(previous->position)) {
        printer_text(printer, STYLE_BLUE, "%*u |", gutter, position->line);
        if (*g_strchomp(layout.text->str))
            printer_text(printer, STYLE_PLAIN, " %s", layout.text->str);
        printer_end_line(printer);
    }
    g_autofree char *underline = g_strnfill(layout.mark_end - layout.mark_start, mark->is_main ? '^' : '-');
    write_bar(printer, gutter);
    printer_text(printer, STYLE_PLAIN, " %*s", (int)layout.mark_start, "");
    printer_text(printer, style, "%s%s%s", underline, mark->label ? " " : "", mark->label ? mark->label : "");
    printer_end_line(printer);
    g_string_free(layout.text, TRUE);
}

static bool is_same_range(const Position *a, const Position *b) {
    return a->line == b->line && a->column == b->column && a->end_line == b->end_line &&
           a->end_column == b->end_column && g_str_equal(a->file, b->file);
}

static void add_mark(GArray *marks, const Position *position, const char *label) {
    Mark *first = &g_array_index(marks, Mark, 0);
    if (!first->label && is_same_range(first->position, position)) {
        first->label = label;
        return;
    }
    Mark mark = {.position = position, .label = label, .file_rank = marks->len};
    for (unsigned i = 0; i < marks->len && position->line > 0; i++) {
        const Mark *other = &g_array_index(marks, Mark, i);
        if (other->position->line > 0 && g_str_equal(other->position->file, position->file))
            mark.file_rank = other->file_rank;
    }
    g_array_append_val(marks, mark);
}

static int compare_marks(const void *left, const void *right) {
    const Mark *a = left;
    const Mark *b = right;
    if (a->file_rank != b->file_rank)
        return a->file_rank < b->file_rank ? -1 : 1;
    return (a->position->line > b->position->line) - (a->position->line < b->position->line);
}

void excerpt_write(const Printer *printer, const Finding *finding) {
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    g_array_append_vals(marks, &(Mark){.position = &finding->position, .is_main = true}, 1);
    for (unsigned i = 0; i < finding->related->len; i++) {
        const Related *related = &g_array_index(finding->related, Related, i);
        add_mark(marks, &related->position, related->message);
    }
    const int gutter = (int)excerpt_gutter(finding);
    write_heading(printer, gutter, &g_array_index(marks, Mark, 0));

    g_array_sort(marks, compare_marks);
    for (unsigned i = 0; i < marks->len; i++) {
        const Mark *mark = &g_array_index(marks, Mark, i);
        const bool opens_file = i == 0 || mark[-1].file_rank != mark->file_rank;
        if (opens_file && i > 0)
            write_heading(printer, gutter, mark);
        if (mark->position->line > 0)
            write_mark(printer, gutter, mark, opens_file ? NULL : mark - 1,
                       mark->is_main ? severity_style(finding->severity) : STYLE_BLUE);
    }
}
