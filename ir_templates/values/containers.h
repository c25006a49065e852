/* Searching arrays whose elements are equal when their integers or their bytes are. */
#ifndef SPECJIT_CONTAINERS_H
#define SPECJIT_CONTAINERS_H

#include "bytes.h"
#include "ir_templates/types.h"

/* "= ANY".  An integer is passed at its full width, whatever the elements' is. */
RUNTIME bool specjit_array_has(const SqlType *type, Datum array, NullableDatum value, bool *isnull);

/* Has the whole all of the part's elements, or else any?  A NULL is equal to none. */
RUNTIME bool specjit_array_includes(const SqlType *type, Datum whole, Datum part, bool any);

#endif
