/*
 * One word for several keys, for a sort of the server's, which has room for no more.
 *
 * A sample of the rows shows which leading keys need few bits, and what a string starts with.  The
 * word never falls as rows rise, whatever they hold.  If they are unlike the sample, it only tells
 * fewer of them apart.
 */
#ifndef SPECJIT_SORT_PACKING_H
#define SPECJIT_SORT_PACKING_H

#include "keys.h"

typedef struct Packing Packing;

/* In the current memory context.  NULL if the first key's own word is as good. */
extern Packing *packing_choose(const Ordering *ordering, const Entry *sample, size_t count);

/* It is even only if all the rows that have it tie. */
extern uint64 packing_word(const Packing *packing, Datum row);

#endif
