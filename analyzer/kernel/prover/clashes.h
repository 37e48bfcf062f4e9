// analyzer/kernel/prover/clashes.h: goes through all the ways in which a trace could go wrong.
#pragma once

#include "analyzer/kernel/prover/question.h"

// Hears of a question that the solver could not rule out, and says whether to go on.
typedef bool (*OpenHandler)(const Question *question, void *data);

typedef enum { SURVEY_COMPLETE, SURVEY_STOPPED, SURVEY_TOO_LARGE } SurveyOutcome;

// Races, divergence and copies.
SurveyOutcome find_clashes(Asker *asker, OpenHandler handler, void *data);
// The accesses that may pass the end of an object of known size, one for each site.
void find_overruns(Asker *asker, OpenHandler handler, void *data);
