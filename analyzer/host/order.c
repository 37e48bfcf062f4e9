#include "analyzer/host/order.h"

// The one that has begun needs a place too.
enum { SLOTS = ORDER_WINDOW + 1 };

struct CommandOrder {
    QueuedCommand slots[SLOTS];
    uint64_t next;                // The number of the command that begins next.
    CommandSet pending;           // Seen from that one.
    CommandSet host_memory_users; // Those that use the host's memory, pending or not.
};

CommandOrder *order_new(Arena *arena) {
    CommandOrder *order = ARENA_NEW(arena, CommandOrder);
    order->next = 1;
    for (size_t i = 0; i < SLOTS; i++)
        order->slots[i].accesses = arena_array(arena, sizeof(CommandAccess));
    return order;
}

const QueuedCommand *order_next(const CommandOrder *order) {
    return &order->slots[order->next % SLOTS];
}

static QueuedCommand *next_command(CommandOrder *order) {
    return &order->slots[order->next % SLOTS];
}

// The set of command `number` alone, seen from command `from`.
static CommandSet only(uint64_t number, uint64_t from) {
    return number > 0 && from - number - 1 < ORDER_WINDOW ? (CommandSet)1 << (from - number - 1) : 0;
}

// NULL unless it is pending.
static const QueuedCommand *find_pending(const CommandOrder *order, uint64_t number) {
    return order->pending & only(number, order->next) ? &order->slots[number % SLOTS] : NULL;
}

// The latest command of `set` before `previous`, which may be NULL.
static const QueuedCommand *each_of(const CommandOrder *order, CommandSet set,
                                    const QueuedCommand *previous) {
    const uint64_t age = previous ? order->next - previous->number : 0;
    if (age >= ORDER_WINDOW || !(set >> age))
        return NULL;
    return &order->slots[(order->next - age - __builtin_ctzll(set >> age) - 1) % SLOTS];
}

static const QueuedCommand *each_pending(const CommandOrder *order, const QueuedCommand *previous) {
    return each_of(order, order->pending, previous);
}

// `command` and all that it waits for, seen from the next.
static CommandSet with_ancestors(const CommandOrder *order, const QueuedCommand *command) {
    const uint64_t distance = order->next - command->number;
    return only(command->number, order->next) | (distance < ORDER_WINDOW ? command->after << distance : 0);
}

void order_put_after(CommandOrder *order, uint64_t number) {
    const QueuedCommand *earlier = find_pending(order, number);
    if (earlier) {
        next_command(order)->after |= with_ancestors(order, earlier);
        next_command(order)->is_gated |= earlier->is_gated;
    }
}

static void put_after_latest(CommandOrder *order, bool only_barrier) {
    for (const QueuedCommand *other = NULL; (other = each_pending(order, other));) {
        if (other->queue == order_next(order)->queue &&
            (!only_barrier || other->call->action == API_BARRIER)) {
            order_put_after(order, other->number);
            return;
        }
    }
}

void order_put_after_queue(CommandOrder *order) {
    for (const QueuedCommand *other = NULL; (other = each_pending(order, other));)
        if (other->queue == order_next(order)->queue)
            order_put_after(order, other->number);
}

void order_put_after_all(CommandOrder *order) {
    next_command(order)->after = order->pending;
}

QueuedCommand *order_begin(CommandOrder *order, const ApiEvent *event, bool is_in_order) {
    QueuedCommand *command = next_command(order);
    *command = (QueuedCommand){
        .number = order->next,
        .call = event->call,
        .made = event_point(event),
        .queue = event_handle(event, ROLE_QUEUE),
        .accesses = g_array_set_size(command->accesses, 0),
    };
    put_after_latest(order, !is_in_order);
    return command;
}

void order_commit(CommandOrder *order) {
    const GArray *accesses = order_next(order)->accesses;
    order->host_memory_users <<= 1;
    for (unsigned i = 0; i < accesses->len; i++)
        order->host_memory_users |= !g_array_index(accesses, CommandAccess, i).root;
    order->pending = order->pending << 1 | 1;
    order->next++;
}

void order_complete(CommandOrder *order, uint64_t number) {
    const QueuedCommand *command = find_pending(order, number);
    if (command)
        order->pending &= ~with_ancestors(order, command);
}

void order_complete_queue(CommandOrder *order, Handle queue) {
    for (const QueuedCommand *command = NULL; (command = each_pending(order, command));)
        if (command->queue == queue)
            order_complete(order, command->number);
}

void order_complete_users(CommandOrder *order, Handle object) {
    for (const QueuedCommand *command = NULL; (command = each_pending(order, command));) {
        bool uses = command->queue == object;
        for (unsigned i = 0; i < command->accesses->len; i++)
            uses |= g_array_index(command->accesses, CommandAccess, i).object == object;
        if (uses)
            order_complete(order, command->number);
    }
}

void order_complete_all(CommandOrder *order) {
    order->pending = 0;
}

const QueuedCommand *order_running(const CommandOrder *order, uint64_t number, const ApiEvent *event) {
    const QueuedCommand *command = find_pending(order, number);
    return command && event_is_traced(event) && event_follows(event, command->made) ? command : NULL;
}

static const QueuedCommand *each_running(const CommandOrder *order, CommandSet set,
                                         const QueuedCommand *previous, const ApiEvent *event) {
    const QueuedCommand *command = each_of(order, set, previous);
    while (command && !order_running(order, command->number, event))
        command = each_of(order, set, command);
    return command;
}

const QueuedCommand *order_each_host_memory_user(const CommandOrder *order, const QueuedCommand *previous,
                                                 const ApiEvent *event) {
    return each_running(order, order->pending & order->host_memory_users, previous, event);
}

const QueuedCommand *order_each_unordered(const CommandOrder *order, const QueuedCommand *previous,
                                          const ApiEvent *event) {
    return each_running(order, order->pending & ~order_next(order)->after, previous, event);
}

const QueuedCommand *order_each_running(const CommandOrder *order, const QueuedCommand *previous,
                                        const ApiEvent *event) {
    return each_running(order, order->pending, previous, event);
}
