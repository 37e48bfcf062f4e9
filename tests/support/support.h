// tests/support/support.h: cmocka, with the headers that it needs first, and an arena for each test.
#pragma once

#include "analyzer/core/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// As a test's or a group's fixtures, these make `*state` an Arena.
int arena_setup(void **state);
int arena_teardown(void **state);
