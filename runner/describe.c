#include "runner/describe.h"

#include "analyzer/ir/eval.h"

#include <string.h>

// Reads back as the same value.
static const char *number_text(Arena *arena, const Type *type, const uint8_t *bytes) {
    const Scalar value = scalar_load(type, bytes);
    if (type->kind != TYPE_FLOAT)
        return type->is_signed ? arena_printf(arena, "%" G_GINT64_FORMAT, value.i)
                               : arena_printf(arena, "%" G_GUINT64_FORMAT, value.u);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return arena_strdup(arena,
                        g_ascii_formatd(text, sizeof text, type->size == 8 ? "%.17g" : "%.9g", value.f));
}

static const char *sizes_text(Arena *arena, const uint64_t *sizes, unsigned count) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned d = 0; d < count; d++)
        g_string_append_printf(text, "%s%" G_GUINT64_FORMAT, d ? "," : "", sizes[d]);
    return arena_strdup(arena, text->str);
}

// The value of an argument that the sweep chose, or NULL.
static const char *chosen_value(Arena *arena, const Trial *trial, const Variable *param) {
    if (!type_is_number(param->type) || kernel_arg_spec(trial->kernel, param))
        return NULL;
    return number_text(arena, param->type, trial->launch.args[param->index].value);
}

const char *describe_trial(Arena *arena, const Trial *trial) {
    static const char *const signs[SIGNS_COUNT] = {
        [SIGNS_MIXED] = "",
        [SIGNS_NEGATIVE] = ", all inputs negative",
        [SIGNS_POSITIVE] = ", all inputs positive",
    };
    const Launch *launch = &trial->launch;
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < trial->kernel->param_count; i++) {
        const char *value = chosen_value(arena, trial, trial->kernel->variables[i]);
        if (value)
            g_string_append_printf(text, "%s = %s, ", trial->kernel->variables[i]->name, value);
    }
    return arena_printf(arena, "%sglobal size %s, local size %s%s", text->str,
                        sizes_text(arena, launch->global_size, launch->dimensions),
                        sizes_text(arena, launch->local_size, launch->dimensions), signs[trial->signs]);
}

static void add_word(GString *command, const char *word) {
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,/:@%";
    g_autofree char *quoted = *word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(command, " %s", quoted);
}

static void add_words(GString *command, const char *const *words) {
    for (; words && *words; words++)
        add_word(command, *words);
}

static void add_flag(GString *command, const char *flag, const char *value) {
    add_words(command, (const char *const[]){flag, value, NULL});
}

static void add_trial(GString *command, Arena *arena, const Trial *trial) {
    const Launch *launch = &trial->launch;
    add_flag(command, "--kernel", trial->kernel->name);
    add_flag(command, "--global-size", sizes_text(arena, launch->global_size, launch->dimensions));
    add_flag(command, "--local-size", sizes_text(arena, launch->local_size, launch->dimensions));
    for (unsigned i = 0; i < trial->kernel->param_count; i++) {
        const Variable *param = trial->kernel->variables[i];
        const char *value = chosen_value(arena, trial, param);
        if (value && *param->name)
            add_flag(command, "--arg", arena_printf(arena, "%s=%s", param->name, value));
    }
}

const char *describe_command(Arena *arena, const Unit *unit, const RunOptions *options, const Trial *trial) {
    g_autoptr(GString) command = g_string_new("clcheck run");
    const char *path = unit->source->path;
    add_word(command, path[0] == '-' ? arena_printf(arena, "./%s", path) : path);
    add_words(command, options->build_flags);
    add_words(command, options->repeat_flags);
    if (trial) {
        add_trial(command, arena, trial);
        add_flag(command, "--seed", arena_printf(arena, "%" G_GUINT64_FORMAT, options->seed));
    }
    return arena_strdup(arena, command->str);
}
