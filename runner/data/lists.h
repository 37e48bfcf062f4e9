// runner/data/lists.h: buffers that an `assume` says are distinct or sorted. `element` is a number type, and
// `properties` are ListProperty flags.
#pragma once

#include "runner/data/contents.h"

bool list_has_properties(const Type *element, uint64_t count, unsigned properties, const uint8_t *bytes);

// Gives random data the properties. Integers that are to be distinct become a shuffled run, from 0 or from
// the low end of the range. False if the type or the range has too few values.
bool list_arrange(const Type *element, uint64_t count, unsigned properties, const RandomSpec *spec,
                  uint8_t *bytes);

// Changes only those elements that break a property, given the ones before them.
void list_repair(const Type *element, uint64_t count, unsigned properties, uint8_t *bytes);
