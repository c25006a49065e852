/*
 * Questions to the catalog that never raise an error.  Nothing locks the types, collations and
 * operators that a running query uses, so any that is not built in may have been dropped since the
 * query started.  The server then goes on with what it has cached, and so must we.
 */
#ifndef SPECJIT_SERVER_CATALOG_H
#define SPECJIT_SERVER_CATALOG_H

#include "executor.h"

#include "access/transam.h"

/* Such an object cannot be dropped. */
static inline bool
is_built_in(Oid object)
{
	return object < FirstGenbkiObjectId;
}

extern bool type_exists(Oid type);
extern bool function_exists(Oid function);

/* False for a domain over one, and if there is no such type. */
extern bool is_enum(Oid type);

/* For the current user. */
extern bool may_execute(Oid function);

/* Are strings equal only if their bytes are?  False if there is no such collation. */
extern bool collation_equates_bytes(Oid collation);

/* Does it sort as memcmp does?  Likewise. */
extern bool collation_orders_bytes(Oid collation);

typedef enum IcuKind
{
	ICU_NONE,
	ICU_PLAIN,
	ICU_WITH_RULES, /* of a user's own */
	ICU_REORDERED	/* a user has moved its scripts or digits */
} IcuKind;

extern IcuKind collation_icu_kind(Oid collation);

/* The columns of a primary key that holds for all the rows that the snapshot sees.  Or NULL. */
extern Bitmapset *primary_key_under(Relation table, Snapshot snapshot);

/* The B-tree comparison function behind a sort's "<" or ">" operator, or InvalidOid. */
extern Oid ordering_comparator(Oid ordering);

#endif
