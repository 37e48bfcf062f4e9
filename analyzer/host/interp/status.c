#include "analyzer/host/interp/status.h"

static Status *pool_of(Status *status) {
    while (status->pooled_with)
        status = status->pooled_with;
    return status;
}

void status_see(Status *status) {
    if (status)
        pool_of(status)->is_seen = true;
}

bool status_is_seen(Status *status) {
    return !status || pool_of(status)->is_seen;
}

Status *status_pool(Status *a, Status *b) {
    if (!a || !b)
        return a ? a : b;
    Status *pool = pool_of(a);
    Status *other = pool_of(b);
    if (pool != other) {
        pool->is_seen |= other->is_seen;
        other->pooled_with = pool;
    }
    return pool;
}
