#include "analyzer/kernel/prover/clashes.h"

#include "analyzer/kernel/prover/bundles.h"
#include "analyzer/kernel/prover/logic/operations.h"
#include "analyzer/kernel/prover/tickets.h"

enum {
    LOGIC_STEPS_OF_CLASHES = 1500000,
    LOGIC_STEPS_OF_OVERRUNS = 500000,
    GLANCES_PER_STEP = 16,
    MANY_ACCESSES = 12
};

typedef struct {
    Asker *asker;
    Logic *logic;
    OpenHandler handler;
    void *data;
    SurveyOutcome outcome;
    uint64_t last_step; // Of the logic.
    unsigned glances;
    bool is_crowded; // Many accesses to one object: a question without their guards may settle several pairs.
    bool skips_other_groups; // An earlier pair has asked the same about them.
} Survey;

static bool goes_on(Survey *survey) {
    const bool is_spent =
        survey->logic->steps > survey->last_step || solver_is_exhausted(survey->asker->solver);
    if (is_spent && survey->outcome == SURVEY_COMPLETE)
        survey->outcome = SURVEY_TOO_LARGE;
    return survey->outcome == SURVEY_COMPLETE;
}

// Comparing two pointers costs a fraction of a step.
static void glance(Survey *survey, unsigned count) {
    survey->glances += count;
    survey->logic->steps += survey->glances / GLANCES_PER_STEP;
    survey->glances %= GLANCES_PER_STEP;
}

static void leave_open(Survey *survey, const Question *question) {
    if (!survey->handler(question, survey->data))
        survey->outcome = SURVEY_STOPPED;
}

static void ask(Survey *survey, Question question) {
    if (goes_on(survey) && !asker_settles(survey->asker, &question))
        leave_open(survey, &question);
}

// ---- Divergence

static void check_meeting(Survey *survey, const Event *meeting) {
    Asker *asker = survey->asker;
    Logic *logic = survey->logic;
    if (!(meeting->guard->depends & ON_ITEM))
        return;
    const Cond *setting = cond_and(logic, asker_reaches(asker, meeting), asker->items_differ);
    if (meeting->kind == EVENT_SUB_GROUP_MEETING) {
        const Geometry *g = &asker->trace->geometry;
        const Term *sub_group = term_quotient(logic, ROUND_DOWN, g->rank, g->sub_group_size);
        setting =
            cond_and(logic, setting, cond_eq(logic, sub_group, rewrite_term(asker->in_step, sub_group)));
    }
    const Cond *stays_away = cond_not(logic, rewrite_cond(asker->in_step, meeting->guard));
    ask(survey, (Question){OPEN_DIVERGENCE, {meeting, meeting}, setting, stays_away});
}

// ---- Races

static const Cond *overlaps(Logic *logic, const Event *a, const Event *b, Rewrite *mirror) {
    if (!a->object || !b->object)
        return cond_true;
    const Term *distance = term_sub(logic, a->offset, rewrite_term(mirror, b->offset));
    const Cond *reaches_b =
        cond_non_negative(logic, term_offset(logic, term_add(logic, distance, a->size), -1));
    const Cond *reaches_a = cond_lt(logic, distance, rewrite_term(mirror, b->size));
    const bool is_equation = reaches_a->kind == COND_NON_NEGATIVE && reaches_b->kind == COND_NON_NEGATIVE &&
                             term_scale(logic, reaches_a->term, -1) == reaches_b->term;
    const Cond *overlap =
        is_equation ? cond_zero(logic, reaches_a->term) : cond_and(logic, reaches_a, reaches_b);
    if (!a->row || !b->row)
        return overlap;
    return cond_and(logic, overlap,
                    cond_and(logic, cond_eq(logic, a->row, rewrite_term(mirror, b->row)),
                             cond_eq(logic, a->layer, rewrite_term(mirror, b->layer))));
}

static Question pair_question(const Survey *survey, OpenKind kind, const Event *a, const Event *b,
                              const Cond *differ) {
    Asker *asker = survey->asker;
    Logic *logic = survey->logic;
    Rewrite *mirror = kind == OPEN_RACE_BETWEEN_GROUPS ? asker->in_launch : asker->in_group;
    Question question = {kind, {a, b}, cond_false, overlaps(logic, a, b, mirror)};
    if (question.clash == cond_false || differ == cond_false ||
        (survey->is_crowded && asker_rules_out(asker, cond_and(logic, question.clash, differ))))
        return question;
    const Cond *both =
        cond_and(logic, asker_reaches(asker, a), rewrite_cond(mirror, asker_reaches(asker, b)));
    question.setting = cond_and(logic, cond_and(logic, differ, both), tickets_differ(asker, a, b, mirror));
    return question;
}

// Two stores of one value to one place are no race, though they are worth a note.
static void ask_about_race(Survey *survey, Question question, const Cond *stores_differ) {
    if (!goes_on(survey) || asker_settles(survey->asker, &question))
        return;
    Question harmful = question;
    harmful.clash = cond_and(survey->logic, question.clash, stores_differ);
    if (stores_differ != cond_true && asker_settles(survey->asker, &harmful))
        question.kind = OPEN_SAME_VALUE;
    else
        question = harmful;
    leave_open(survey, &question);
}

static const Cond *stores_differ(Logic *logic, const Event *a, const Event *b, Rewrite *mirror) {
    if (!a->stored || !b->stored || a->size != b->size || !a->object || !b->object)
        return cond_true;
    return cond_or(logic, cond_ne(logic, a->stored, rewrite_term(mirror, b->stored)),
                   cond_ne(logic, a->offset, rewrite_term(mirror, b->offset)));
}

// Equal rounds are better substituted than stated: then all that depends on them is equal at sight.
static void equate_rounds(Logic *logic, Rewrite *rewrite, const Term *a, const Term *b) {
    const Term *sides[] = {a, b};
    const unsigned later = a->constant < b->constant ? 0 : 1;
    const Symbol *counter = term_sole_symbol(sides[later]);
    const Term *value = term_offset(logic, sides[1 - later], -sides[later]->constant);
    if (counter && counter->kind == SYMBOL_COUNTER && sides[later]->addends[0].coefficient == 1 &&
        value->range.low >= 0 && !term_mentions(value, counter))
        rewrite_bind(rewrite, counter, value);
}

static void ask_in_interval(Survey *survey, Question question, const Origin *a, const Origin *b) {
    Logic *logic = survey->logic;
    Rewrite *mirror = survey->asker->in_group;
    g_autoptr(Rewrite) same_rounds = rewrite_new(logic);
    const Cond *setting = cond_and(logic, a->cond, rewrite_cond(mirror, b->cond));
    for (unsigned i = 0; i < a->round_count; i++) {
        const Term *own = rewrite_term(same_rounds, a->rounds[i]);
        const Term *other = rewrite_term(same_rounds, rewrite_term(mirror, b->rounds[i]));
        setting = cond_and(logic, setting, cond_eq(logic, own, other));
        equate_rounds(logic, same_rounds, own, other);
    }
    question.setting = rewrite_cond(same_rounds, cond_and(logic, question.setting, setting));
    question.clash = rewrite_cond(same_rounds, question.clash);
    ask_about_race(
        survey, question,
        rewrite_cond(same_rounds, stores_differ(logic, question.events[0], question.events[1], mirror)));
}

static void check_in_group(Survey *survey, OpenKind kind, const Event *a, const Event *b,
                           const Cond *differ) {
    Question question = {0};
    // An access through a generic pointer is ordered only by a barrier for both spaces.
    for (Fenced fenced = 0; fenced < FENCED_COUNT; fenced++) {
        const Event *known = a->space == SPACE_GENERIC ? b : a;
        if (known->space == SPACE_GENERIC ? fenced == FENCED_IMAGE : fenced != event_fenced(known))
            continue;
        for (const Origin *x = a->origins[fenced]; x && goes_on(survey); x = x->next) {
            for (const Origin *y = b->origins[fenced]; y; y = y->next) {
                glance(survey, 1);
                if (x->barrier != y->barrier)
                    continue;
                if (!question.clash)
                    question = pair_question(survey, kind, a, b, differ);
                if (question.setting == cond_false)
                    return;
                ask_in_interval(survey, question, x, y);
            }
        }
    }
}

static bool is_pending(const Event *copy, const Event *access) {
    for (const Copy *pending = access->pending; pending; pending = pending->next)
        if (pending->site == copy->site)
            return true;
    return false;
}

// A copy clashes with what comes before it in its barrier interval, and after it until its wait.
static void check_copy(Survey *survey, const Event *copy, const Event *access) {
    Logic *logic = survey->logic;
    if (is_pending(copy, access)) {
        ask(survey, pair_question(survey, OPEN_ASYNC_COPY, copy, access, cond_true));
        return;
    }
    const Cond *is_earlier = access < copy ? cond_true : cond_false;
    for (unsigned i = 0;
         i < MIN(copy->loop_count, access->loop_count) && copy->counters[i] == access->counters[i]; i++)
        is_earlier = cond_or(
            logic, is_earlier,
            cond_lt(logic, rewrite_term(survey->asker->in_group, access->counters[i]), copy->counters[i]));
    if (!access->is_copy)
        check_in_group(survey, OPEN_ASYNC_COPY, copy, access, is_earlier);
}

static void check_pair(Survey *survey, const Event *a, const Event *b) {
    Asker *asker = survey->asker;
    const bool both_atomic = a->is_atomic && b->is_atomic;

    if (a->is_copy)
        check_copy(survey, a, b);
    if (b->is_copy && a != b)
        check_copy(survey, b, a);
    if (!a->is_copy && !b->is_copy && !both_atomic && !asker->trace->geometry.is_flat)
        check_in_group(survey, OPEN_RACE_IN_GROUP, a, b, asker->items_differ);
    if (survey->skips_other_groups || a->space == SPACE_LOCAL || b->space == SPACE_LOCAL ||
        (both_atomic && !a->is_group_scoped && !b->is_group_scoped))
        return;
    const Question question = pair_question(survey, OPEN_RACE_BETWEEN_GROUPS, a, b, asker->groups_differ);
    if (question.setting != cond_false)
        ask_about_race(survey, question, stores_differ(survey->logic, a, b, asker->in_launch));
}

static bool may_share_memory(const Event *a, const Event *b) {
    if (a->object && b->object)
        return a->object == b->object;
    return a->space == b->space || a->space == SPACE_GENERIC || b->space == SPACE_GENERIC;
}

static bool stop(const Question *question G_GNUC_UNUSED, void *data G_GNUC_UNUSED) {
    return false;
}

// Whether a short search rules out every clash between the two. If not, the handler hears nothing of it.
static bool are_plainly_apart(const Survey *survey, const Event *a, const Event *b) {
    if (a->is_copy ||
        b->is_copy) // What clashes with a copy depends on the order of events, which a summary lacks.
        return false;
    Survey trial = *survey;
    trial.handler = stop;
    solver_set_hasty(survey->asker->solver, true);
    check_pair(&trial, a, b);
    solver_set_hasty(survey->asker->solver, false);
    return trial.outcome == SURVEY_COMPLETE;
}

static void check_bundles(Survey *survey, const Bundle *writes, const Bundle *others) {
    survey->skips_other_groups = writes->is_repeat_in_launch || others->is_repeat_in_launch;
    if (writes->members->len > 1 && are_plainly_apart(survey, writes->summary, others->summary))
        return;
    for (unsigned i = 0; i < writes->members->len && goes_on(survey); i++) {
        const Event *write = writes->members->pdata[i];
        if (others->members->len > 1 && are_plainly_apart(survey, write, others->summary))
            continue;
        for (unsigned k = writes == others ? i : 0; k < others->members->len && goes_on(survey); k++)
            check_pair(survey, write, others->members->pdata[k]);
    }
}

// Pairs a bundle of writes with all the reads, and with the writes from itself on.
static void check_writes(Survey *survey, const Bundle *bundles, unsigned count, unsigned index) {
    const Event *write = bundles[index].summary;
    unsigned rivals = 0;
    for (unsigned i = 0; i < count; i++)
        rivals += may_share_memory(write, bundles[i].summary);
    survey->is_crowded = rivals > MANY_ACCESSES;
    glance(survey, count);
    for (unsigned i = 0; i < count && goes_on(survey); i++) {
        const Event *other = bundles[i].summary;
        if ((other->kind == EVENT_READ || i >= index) && may_share_memory(write, other))
            check_bundles(survey, &bundles[index], &bundles[i]);
    }
}

SurveyOutcome find_clashes(Asker *asker, OpenHandler handler, void *data) {
    Survey survey = {.asker = asker,
                     .logic = asker->logic,
                     .handler = handler,
                     .data = data,
                     .last_step = asker->logic->steps + LOGIC_STEPS_OF_CLASHES};
    const GArray *events = asker->trace->events;
    for (unsigned i = 0; i < events->len && goes_on(&survey); i++)
        if (!g_array_index(events, Event, i).offset)
            check_meeting(&survey, &g_array_index(events, Event, i));
    const GArray *bundles = bundle_accesses(asker->trace);
    for (unsigned i = 0; i < bundles->len && goes_on(&survey); i++)
        if (g_array_index(bundles, Bundle, i).summary->kind == EVENT_WRITE)
            check_writes(&survey, &g_array_index(bundles, Bundle, 0), bundles->len, i);
    return survey.outcome;
}

void find_overruns(Asker *asker, OpenHandler handler, void *data) {
    Logic *logic = asker->logic;
    const uint64_t last_step = logic->steps + LOGIC_STEPS_OF_OVERRUNS;
    g_autoptr(GHashTable) open_sites = g_hash_table_new(NULL, NULL);
    const GArray *events = asker->trace->events;
    for (unsigned i = 0; i < events->len; i++) {
        const Event *event = &g_array_index(events, Event, i);
        if (!event->object || !event->object->size || g_hash_table_contains(open_sites, event->site))
            continue;
        const Term *room =
            term_sub(logic, term_constant(logic, (int64_t)event->object->size + 1), event->size);
        const Cond *passes = cond_not(logic, cond_below(logic, event->offset, room));
        if (passes == cond_false)
            continue;
        const bool is_spent = logic->steps > last_step;
        if (!is_spent && asker_rules_out(asker, cond_and(logic, passes, asker_reaches(asker, event))))
            continue;
        g_hash_table_add(open_sites, (void *)event->site);
        if (!handler(&(Question){OPEN_BOUNDS, {event, event}, asker_reaches(asker, event), passes}, data) ||
            is_spent)
            return;
    }
}
