// analyzer/host/interp/status.h: whether the outcome of a call of the API is ever looked at.
// Every call succeeds here, so its status is a plain 0, or a handle. A value carries a mark that says which
// call it tells of, and whatever tests the value, or loses track of it, counts as looking.
#pragma once

#include "analyzer/host/event.h"

// One for each call in the program's text, however often it is made.
typedef struct Status Status;
struct Status {
    const ApiCall *call;
    const CallSite *site;
    Status *pooled_with; // After `a |= b`, a look at one is a look at both.
    bool is_seen;
};

// All accept NULL.
void status_see(Status *status);
bool status_is_seen(Status *status);
Status *status_pool(Status *a, Status *b);
