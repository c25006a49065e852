/*
 * Sizes that the templates are built for and the spec's checker enforces.  No server header here.
 */
#ifndef SPECJIT_BOUNDS_H
#define SPECJIT_BOUNDS_H

/* A grouping set's keys are a bit each in one word. */
#define MAX_KEYS_OF_SETS 64

/* So are the null flags of a tuple that is being formed. */
#define MAX_FORMED_COLUMNS 64

#endif
