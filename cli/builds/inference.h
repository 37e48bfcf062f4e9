// cli/builds/inference.h: runs the resolver over a project's index, and keeps what it finds in the cache.
#pragma once

#include "analyzer/builds/resolver.h"
#include "cli/index/index.h"

// What one worker knows of the projects of a run. Nothing is read until it is needed.
typedef struct Inference Inference;
Inference *inference_new(Arena *arena, Indexes *indexes);

// Of InferredBuild, or NULL if the cache has none that still hold. `compiles` is not looked at.
const GArray *inference_recall(Inference *inference, Arena *arena, const Input *input,
                               const BuildRequest *request);
const GArray *inference_resolve(Inference *inference, Arena *arena, const Input *input,
                                const BuildRequest *request);

KernelTexts *inference_texts(const Inference *inference);
