/* What a kernel needs in order to hash a key of a type that has no template. */
#ifndef SPECJIT_HASH_H
#define SPECJIT_HASH_H

#include "ir_templates/template.h"

typedef struct HashCall
{
	FmgrInfo *function;
	Oid collation;
} HashCall;

#endif
