#include "analyzer/host/interp/status.h"

static CallStatus *find_root(CallStatus *status) {
    while (status->parent)
        status = status->parent;
    return status;
}

void status_mark_checked(CallStatus *status) {
    if (status)
        find_root(status)->is_checked = true;
}

bool status_is_checked(CallStatus *status) {
    return !status || find_root(status)->is_checked;
}

CallStatus *status_union(CallStatus *a, CallStatus *b) {
    if (!a || !b)
        return a ? a : b;
    CallStatus *root = find_root(a);
    CallStatus *other = find_root(b);
    if (root != other) {
        root->is_checked |= other->is_checked;
        other->parent = root;
    }
    return root;
}
