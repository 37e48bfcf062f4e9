#include "mixer.h"

void mixer_volume(struct mixer *s, cl_float factor) { SET(s->fader, 1, factor); }
