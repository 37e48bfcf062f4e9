// A prover that proves nothing, so that every kernel goes to the witness search.
#include "analyzer/kernel/prove.h"

struct Prover {
    Proofs proofs;
};

Prover *prover_new(Arena *arena, const LaunchShape *shape) {
    Prover *prover = ARENA_NEW(arena, Prover);
    prover->proofs.obstacle = arena_printf(arena, "every launch of '%s'", shape->kernel->name);
    return prover;
}

const Proofs *prover_proofs(const Prover *prover) {
    return &prover->proofs;
}

const Proofs *prover_try_harder(Prover *prover) {
    return &prover->proofs;
}
