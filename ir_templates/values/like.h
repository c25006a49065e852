/* A LIKE pattern whose only wildcard is %, taken apart when it is bound. */
#ifndef SPECJIT_LIKE_H
#define SPECJIT_LIKE_H

#include "bytes.h"

typedef struct LikePattern
{
	Bytes prefix; /* either may be empty */
	Bytes suffix;
	int nmiddles;
	Bytes middles[FLEXIBLE_ARRAY_MEMBER]; /* to be found in this order; none is empty */
} LikePattern;

#endif
