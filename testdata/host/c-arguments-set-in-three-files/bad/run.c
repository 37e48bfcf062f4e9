#include "mixer.h"

void mixer_run(struct mixer *s, cl_mem samples) { mixer_launch(s->queue, s->fader, samples); }
