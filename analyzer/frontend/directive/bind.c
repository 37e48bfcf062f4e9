#include "analyzer/frontend/directive/bind.h"

#include "analyzer/frontend/directive/sequel.h"

typedef struct {
    Arena *arena;
    Unit *unit;
    GPtrArray *bindings; // Of Binding.
    GPtrArray *probes;   // Of Probe: those of all the bindings.
    GError **error;
} Binder;

static bool loc_holds(Loc outer, Loc inner) {
    return outer.source == inner.source && outer.begin <= inner.begin && inner.begin < outer.end;
}

// A header that is included twice may skip on one pass what it compiles on the other.
static bool holds_kernel(const Unit *unit, Loc region) {
    for (unsigned i = 0; i < unit->kernels->len; i++)
        if (loc_holds(region, ((const Function *)g_ptr_array_index(unit->kernels, i))->extent))
            return true;
    return false;
}

bool directive_is_inactive(const Unit *unit, Loc comment) {
    for (unsigned i = 0; unit->skipped && i < unit->skipped->len; i++) {
        const Loc region = g_array_index(unit->skipped, Loc, i);
        if (loc_holds(region, comment) && !holds_kernel(unit, region))
            return true;
    }
    return false;
}

// Whether a region that was left out declares a kernel, and no `#else` or `#elif` takes its place.
static bool hides_kernel(Loc region) {
    g_autofree char *text = g_strndup(region.source->text + region.begin, region.end - region.begin);
    const char *last_directive = strrchr(text, '#');
    return last_directive && starts_with(skip_spaces(last_directive + 1), "endif") &&
           g_regex_match_simple("^[ \t]*(__)?kernel\\s", text, G_REGEX_MULTILINE, 0);
}

static bool precedes_hidden_kernel(const Unit *unit, Loc comment, const Function *next) {
    const Loc gap = {comment.source, comment.end, next ? next->extent.begin : comment.source->length};
    for (unsigned i = 0; unit->skipped && i < unit->skipped->len; i++) {
        const Loc region = g_array_index(unit->skipped, Loc, i);
        if (loc_holds(gap, region) && hides_kernel(region))
            return true;
    }
    return false;
}

// A comment at the end of a function's last line is still the function's.
static const Function *holding_function(const Unit *unit, Loc comment) {
    const Function *ending = NULL;
    for (unsigned i = 0; i < unit->functions->len; i++) {
        const Function *function = g_ptr_array_index(unit->functions, i);
        const Loc extent = function->extent;
        if (!function->body || extent.source != comment.source)
            continue;
        if (loc_holds(extent, comment))
            return function;
        if (function->is_kernel && extent.end <= comment.begin &&
            source_line_at(extent.source, extent.end) == source_line_at(comment.source, comment.begin))
            ending = function;
    }
    return ending;
}

static const Function *following_kernel(const Unit *unit, Loc comment) {
    const Function *next = NULL;
    for (unsigned i = 0; i < unit->kernels->len; i++) {
        const Function *kernel = g_ptr_array_index(unit->kernels, i);
        if (kernel->extent.source == comment.source && kernel->extent.begin >= comment.begin &&
            (!next || kernel->extent.begin < next->extent.begin))
            next = kernel;
    }
    return next;
}

#define FAIL(binder, phrase, ...) phrase_fail((binder)->error, phrase, (phrase).text, __VA_ARGS__)

static bool refuse_value_for_buffer(const Binder *binder, const Directive *directive) {
    const Phrase value = directive->operands[0].phrase;
    g_autofree char *word = g_strndup(value.text, skip_name(value.text) - value.text);
    const char *nearest = generator_nearest(word);
    if (nearest)
        return FAIL(binder, value, "'%s' is a buffer; did you mean '%s%s[N]'?", directive->param.text,
                    nearest, g_str_equal(nearest, "fill") ? "(V)" : "");
    return FAIL(binder, value,
                "'%s' is a buffer; give it random[N], iota[N], zeros[N], fill(V)[N] or @FILE.npy",
                directive->param.text);
}

static bool check_arg_kind(const Binder *binder, const Directive *directive, const Type *type) {
    const Phrase name = directive->param;
    const ArgKind kind = directive->arg_kind;
    if (type->kind == TYPE_IMAGE)
        return (kind != ARG_VALUE && kind != ARG_LOCAL) ||
               FAIL(binder, name, "'%s' is an image; give it random[W, H], zeros[W, H] or @FILE.npy",
                    name.text);
    if (directive->operand_count > 1 &&
        directive->operands[directive->operand_count - 2].purpose == PURPOSE_COUNT)
        return FAIL(binder, name, "'%s' is not an image, so it has one length", name.text);
    if (type->kind != TYPE_POINTER) {
        if (!type_is_number(type_lane(type)) && type->kind != TYPE_RECORD && type->kind != TYPE_SAMPLER)
            return FAIL(binder, name, "'arg' cannot give '%s' a value of type '%s'", name.text,
                        type->spelling);
        return kind == ARG_VALUE || FAIL(binder, name, "'%s' is not a buffer; give it a value of type '%s'",
                                         name.text, type->spelling);
    }
    if (type->space == SPACE_LOCAL)
        return kind == ARG_LOCAL || FAIL(binder, name, "'%s' is local memory; give it local[N]", name.text);
    if (kind == ARG_LOCAL)
        return FAIL(binder, name, "'%s' is %s memory, not local; give it zeros[N] or random[N]", name.text,
                    address_space_name(type->space));
    return kind != ARG_VALUE || refuse_value_for_buffer(binder, directive);
}

static const Type *operand_target(const Binding *binding, unsigned index) {
    const Purpose purpose = binding->directive->operands[index].purpose;
    const Variable *param = binding->handovers ? binding->handovers[index].param : binding->param;
    if (!param || (purpose != PURPOSE_VALUE && purpose != PURPOSE_FILL))
        return NULL;
    if (purpose == PURPOSE_VALUE)
        return param->type->kind == TYPE_SAMPLER ? type_int(4, false) : param->type;
    if (param->type->kind == TYPE_IMAGE)
        return type_float(8);
    const Type *element = param->type->element;
    return element->kind == TYPE_VOID ? type_int(1, false) : element;
}

static bool bind(const Binder *binder, const Directive *directive, Function *kernel) {
    Binding *binding = ARENA_NEW(binder->arena, Binding);
    *binding = (Binding){.directive = directive, .kernel = kernel};
    if (directive->kind == DIRECTIVE_ARG) {
        binding->param = kernel_param_named(kernel, directive->param.text);
        // Clang drops a parameter that it cannot read, or makes it an `int`.
        if (kernel->has_errors)
            return true;
        if (!binding->param)
            return fail_unknown_name(binder->error, directive->param, kernel, directive->param.text, "");
        if (!check_arg_kind(binder, directive, binding->param->type))
            return false;
    }
    // Where there are errors, clang may have dropped a kernel or a parameter, and nothing can be run anyway.
    const bool is_sequel = directive->kind == DIRECTIVE_REPEAT || directive->kind == DIRECTIVE_THEN;
    if ((is_sequel || directive_uses_last(directive)) && binder->unit->has_errors)
        return true;
    if (is_sequel && !sequel_resolve(binder->arena, binder->unit, binding, binder->error))
        return false;
    for (unsigned i = 0; i < directive->operand_count; i++) {
        const Operand *operand = &directive->operands[i];
        if (is_sequel && binding->handovers[i].buffer)
            continue;
        binding->probes[i] =
            (Probe){.kernel = kernel, .operand = operand, .target = operand_target(binding, i)};
        g_ptr_array_add(binder->probes, &binding->probes[i]);
    }
    g_ptr_array_add(binder->bindings, binding);
    return true;
}

static bool bind_comment(const Binder *binder, const Directive *directive) {
    const Unit *unit = binder->unit;
    const Phrase phrase = directive->phrase;
    const Function *owner = holding_function(unit, phrase.loc);
    if (owner && !owner->is_kernel)
        return unit->has_errors ||
               FAIL(binder, phrase, "'%s' belongs to no kernel: '%s' is not one", phrase.text, owner->name);
    if (!owner && precedes_hidden_kernel(unit, phrase.loc, owner = following_kernel(unit, phrase.loc)))
        return true;
    if (!owner)
        return (unit->has_errors && unit->language == LANGUAGE_OPENCL) ||
               FAIL(binder, phrase, "'%s' belongs to no kernel; put it before one or inside it", phrase.text);

    // One macro, or one header, may make several kernels in one place.
    for (unsigned i = 0; i < unit->kernels->len; i++) {
        Function *kernel = g_ptr_array_index(unit->kernels, i);
        if (loc_equal(kernel->extent, owner->extent) && !bind(binder, directive, kernel))
            return false;
    }
    return true;
}

// The flags of `run` are for one file, so one that fits none of its kernels is a mistake.
static bool must_apply(const Binder *binder, const Directive *directive) {
    return directive->phrase.flag->overrides && !binder->unit->has_errors;
}

static bool bind_flag(const Binder *binder, const Directive *directive, const char *chosen) {
    Function *unfit = NULL;
    bool applies = false;
    for (unsigned i = 0; i < binder->unit->kernels->len; i++) {
        Function *kernel = g_ptr_array_index(binder->unit->kernels, i);
        if (chosen && !g_str_equal(kernel->name, chosen))
            continue;
        if (directive->kind == DIRECTIVE_ARG && !kernel_param_named(kernel, directive->param.text))
            unfit = unfit ? unfit : kernel;
        else if (!(applies = bind(binder, directive, kernel)))
            return false;
    }
    return applies || !unfit || !must_apply(binder, directive) || bind(binder, directive, unfit);
}

static const Probe *failed_probe(const Binding *binding) {
    for (unsigned i = 0; i < binding->directive->operand_count; i++)
        if (binding->probes[i].error)
            return &binding->probes[i];
    return NULL;
}

static bool fits_some_kernel(const Binder *binder, const Directive *directive) {
    for (unsigned i = 0; i < binder->bindings->len; i++) {
        const Binding *binding = g_ptr_array_index(binder->bindings, i);
        if (binding->directive == directive && !failed_probe(binding))
            return true;
    }
    return false;
}

// False if the failure is the user's to mend; else the binding is merely left out.
static bool tolerate(const Binder *binder, const Binding *binding, const Probe *failed) {
    const Directive *directive = binding->directive;
    if (directive->phrase.flag && failed->has_unknown_name &&
        (!must_apply(binder, directive) || fits_some_kernel(binder, directive)))
        return true;
    if (binder->unit->has_errors) {
        binding->kernel->has_errors = true;
        return true;
    }
    g_propagate_error(binder->error, g_error_copy(failed->error));
    return false;
}

typedef enum { RANK_FLAG, RANK_COMMENT, RANK_OVERRIDING_FLAG } Rank;

static Rank rank_of(const Binding *binding) {
    const FlagDirective *flag = binding->directive->phrase.flag;
    return !flag ? RANK_COMMENT : flag->overrides ? RANK_OVERRIDING_FLAG : RANK_FLAG;
}

// Of two flags of one rank the later wins, as on any command line. Two comments must not compete.
static bool compete(const Binder *binder, const Binding **holder, const Binding *rival) {
    if (*holder && rank_of(*holder) == RANK_COMMENT && rank_of(rival) == RANK_COMMENT)
        return FAIL(binder, rival->directive->phrase,
                    "'%s%s%s' was already given for kernel '%s', on line %u", rival->directive->phrase.text,
                    rival->param ? " " : "", rival->param ? rival->param->name : "", rival->kernel->name,
                    loc_line((*holder)->directive->phrase.loc));
    if (!*holder || rank_of(rival) >= rank_of(*holder))
        *holder = rival;
    return true;
}

// What has been settled for one kernel so far.
typedef struct {
    const Binding *local_size, *global_size;
    const Binding *later_global_size, *repeat, *then;
    const Binding **args, **own_args; // By parameter. The second are the file's, whatever the flags say.
    GArray *assumptions, *ensures, *final_ensures;
} Draft;

static bool draft_add(const Binder *binder, Draft *draft, const Binding *binding) {
    const Probe *probe = &binding->probes[0];
    const Phrase phrase = binding->directive->operands[0].phrase;
    switch (binding->directive->kind) {
    case DIRECTIVE_LOCAL_SIZE:
        return compete(binder, &draft->local_size, binding);
    case DIRECTIVE_GLOBAL_SIZE:
        draft->later_global_size = phrase.flag ? draft->later_global_size : binding;
        return compete(binder, &draft->global_size, binding);
    case DIRECTIVE_REPEAT:
        return compete(binder, &draft->repeat, binding);
    case DIRECTIVE_THEN:
        return compete(binder, &draft->then, binding);
    case DIRECTIVE_ARG:
        if (!binding->directive->phrase.flag)
            draft->own_args[binding->param->index] = binding;
        return compete(binder, &draft->args[binding->param->index], binding);
    case DIRECTIVE_ASSUME:
        g_array_append_vals(draft->assumptions, &(Assumption){probe->expr, phrase.text, phrase.loc}, 1);
        return true;
    case DIRECTIVE_ENSURE: {
        const Loc loc = phrase.flag ? binding->kernel->loc : phrase.loc;
        const Ensure ensure = {probe->quantifiers, probe->quantifier_count, probe->expr, phrase.text, loc};
        const bool is_final = directive_uses_last(binding->directive);
        if (is_final)
            last_restore_names(binder->arena, binding);
        g_array_append_val(is_final ? draft->final_ensures : draft->ensures, ensure);
        return true;
    }
    case DIRECTIVE_STD:
    case DIRECTIVE_IGNORE:
    case DIRECTIVE_IGNORE_FILE:
        break;
    }
    g_assert_not_reached();
}

static unsigned copy_sizes(const Binding *binding, const Expr **sizes) {
    const unsigned rank = binding ? binding->directive->operand_count : 0;
    for (unsigned i = 0; i < rank; i++)
        sizes[i] = binding->probes[i].expr;
    return rank;
}

// A comment names a file from its own folder, and a flag from the working directory.
static const char *resolve_path(Arena *arena, const Directive *directive) {
    if (!directive->path || directive->phrase.flag || g_path_is_absolute(directive->path))
        return directive->path;
    g_autofree char *folder = g_path_get_dirname(directive->phrase.loc.source->path);
    return g_str_equal(folder, ".")
               ? directive->path
               : arena_own(arena, g_build_filename(folder, directive->path, NULL), g_free);
}

static ArgSpec make_arg(Arena *arena, const Binding *binding) {
    const Directive *directive = binding->directive;
    ArgSpec arg = {.param = binding->param,
                   .kind = directive->arg_kind,
                   .path = resolve_path(arena, directive),
                   .loc = directive->param.loc};
    for (unsigned i = 0; i < directive->operand_count; i++) {
        const Purpose purpose = directive->operands[i].purpose;
        const Expr **part = purpose == PURPOSE_COUNT   ? (!arg.count    ? &arg.count
                                                          : !arg.height ? &arg.height
                                                                        : &arg.depth)
                            : purpose != PURPOSE_LIMIT ? &arg.value
                            : i == 0                   ? &arg.low
                                                       : &arg.high;
        *part = binding->probes[i].expr;
    }
    return arg;
}

static void add_args(Arena *arena, const Function *kernel, const Draft *draft, LaunchSpec *spec) {
    ArgSpec *args = ARENA_ARRAY(arena, ArgSpec, kernel->param_count);
    ArgSpec *objects = ARENA_ARRAY(arena, ArgSpec, kernel->param_count);
    for (unsigned i = 0; i < kernel->param_count; i++) {
        if (!draft->args[i])
            continue;
        const TypeKind kind = kernel->variables[i]->type->kind;
        ArgSpec *arg = kind == TYPE_IMAGE || kind == TYPE_SAMPLER ? &objects[spec->object_arg_count++]
                                                                  : &args[spec->arg_count++];
        *arg = make_arg(arena, draft->args[i]);
        if (draft->own_args[i] && draft->own_args[i] != draft->args[i])
            arg->replaced_count = make_arg(arena, draft->own_args[i]).count;
    }
    spec->args = args;
    spec->object_args = objects;
}

static const LaunchSpec *make_spec(Arena *arena, const Function *kernel, const Draft *draft) {
    LaunchSpec *spec = ARENA_NEW(arena, LaunchSpec);
    spec->local_rank = copy_sizes(draft->local_size, spec->local_size);
    spec->global_rank = copy_sizes(draft->global_size, spec->global_size);
    spec->is_global_size_exact = draft->global_size && draft->global_size->directive->phrase.flag;
    spec->assumptions = (const Assumption *)draft->assumptions->data;
    spec->assumption_count = draft->assumptions->len;
    spec->ensures = (const Ensure *)draft->ensures->data;
    spec->ensure_count = draft->ensures->len;

    spec->final_ensures = (const Ensure *)draft->final_ensures->data;
    spec->final_ensure_count = draft->final_ensures->len;
    spec->later_global_rank = copy_sizes(draft->later_global_size, spec->later_global_size);
    spec->repeat = sequel_make(arena, draft->repeat);
    spec->then = sequel_make(arena, draft->then);
    add_args(arena, kernel, draft, spec);
    return spec;
}

static bool settle_kernel(const Binder *binder, Function *kernel) {
    Draft draft = {
        .args = ARENA_ARRAY(binder->arena, const Binding *, kernel->param_count),
        .own_args = ARENA_ARRAY(binder->arena, const Binding *, kernel->param_count),
        .final_ensures = arena_array(binder->arena, sizeof(Ensure)),
        .assumptions = arena_array(binder->arena, sizeof(Assumption)),
        .ensures = arena_array(binder->arena, sizeof(Ensure)),
    };
    for (unsigned i = 0; i < binder->bindings->len; i++) {
        const Binding *binding = g_ptr_array_index(binder->bindings, i);
        if (binding->kernel != kernel)
            continue;
        const Probe *failed = failed_probe(binding);
        if (!(failed ? tolerate(binder, binding, failed) : draft_add(binder, &draft, binding)))
            return false;
    }
    kernel->spec = make_spec(binder->arena, kernel, &draft);
    return true;
}

static bool describes_launch(DirectiveKind kind) {
    return kind != DIRECTIVE_STD && kind != DIRECTIVE_IGNORE && kind != DIRECTIVE_IGNORE_FILE;
}

bool directives_bind(Arena *arena, Unit *unit, const char *const *flags, const GPtrArray *directives,
                     const char *chosen_kernel, GError **error) {
    const Binder binder = {arena, unit, arena_ptr_array(arena), arena_ptr_array(arena), error};
    for (unsigned i = 0; i < directives->len; i++) {
        const Directive *directive = g_ptr_array_index(directives, i);
        if (describes_launch(directive->kind) &&
            !(directive->phrase.flag ? bind_flag(&binder, directive, chosen_kernel)
                                     : bind_comment(&binder, directive)))
            return false;
    }
    for (unsigned i = 0; i < binder.bindings->len; i++) {
        Binding *binding = binder.bindings->pdata[i];
        if (directive_uses_last(binding->directive) &&
            !last_widen_probe(arena, binder.bindings, binding, error))
            return false;
    }
    if (!probes_run(arena, unit, flags, binder.probes, error))
        return false;
    for (unsigned i = 0; i < unit->kernels->len; i++)
        if (!settle_kernel(&binder, g_ptr_array_index(unit->kernels, i)))
            return false;
    return true;
}
