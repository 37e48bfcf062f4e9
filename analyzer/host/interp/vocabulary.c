#include "analyzer/host/interp/vocabulary.h"

#include "analyzer/host/interp/c/libc.h"
static const Vocabulary *const vocabularies[] = {
    &vocabulary_python, &vocabulary_wrappers, &vocabulary_opencl,
    &vocabulary_cxx,    &vocabulary_libc,     &vocabulary_sdk,
};

bool vocabulary_call(Machine *machine, const Function *function, const Call *call, Value *result) {
    for (size_t i = 0; i < G_N_ELEMENTS(vocabularies); i++)
        if (vocabularies[i]->call(machine, function, call, result))
            return true;
    return false;
}

bool vocabulary_leads_to_api(const Function *function) {
    for (size_t i = 0; i < G_N_ELEMENTS(vocabularies); i++)
        if (vocabularies[i]->leads_to_api && vocabularies[i]->leads_to_api(function))
            return true;
    return false;
}
