/* Selection: finding the values that would be at some places if all were sorted. */
#ifndef SPECJIT_SELECT_H
#define SPECJIT_SELECT_H

#include "postgres.h"

/* Moves the values until each of the places, which ascend, holds the right one. */
extern void select_places(int64 *values, int64 count, const int64 *places, int nplaces);

#endif
