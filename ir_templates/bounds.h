/*
 * Sizes that the templates are built for and the spec's checker enforces.  No server header here.
 */
#ifndef SPECJIT_BOUNDS_H
#define SPECJIT_BOUNDS_H

#define MAX_KEYS_OF_SETS 64
#define MAX_FORMED_COLUMNS 64

#endif
