// analyzer/host/interp/status.h: whether the outcome of a call of the API is ever looked at.
// Every call succeeds here, so its status is a plain 0, or a handle. A value carries a mark that says which
// call it tells of, and whatever tests the value, or loses track of it, counts as looking.
#pragma once

#include "analyzer/host/event.h"

// One for each call in the program's text, however often it is made.
typedef struct CallStatus CallStatus;
struct CallStatus {
    const ApiCall *call;
    const CallSite *site;
    CallStatus *parent; // After `a |= b`, a look at one is a look at both.
    bool is_checked;
};

// All accept NULL.
void status_mark_checked(CallStatus *status);
bool status_is_checked(CallStatus *status);
CallStatus *status_union(CallStatus *a, CallStatus *b);
