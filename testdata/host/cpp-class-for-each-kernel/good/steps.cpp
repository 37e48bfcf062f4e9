#include "steps.h"

void SeedStep::bind(cl_mem cells, cl_ulong seed)
{
    set(0, sizeof(cl_mem), &cells);
    set(1, sizeof seed, &seed);
}

void AgeStep::bind(cl_mem cells, cl_uint years)
{
    set(0, sizeof(cl_mem), &cells);
    set(1, sizeof years, &years);
}
