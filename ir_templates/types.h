/*
 * What specjit knows about each SQL type: the rows of types.def, and how to find them.  Code that
 * treats types differently asks the row, so that a new type is one row and its templates.  A type
 * that has no row, such as a domain or an extension's, stays a datum and goes to the server's
 * functions.
 */
#ifndef SPECJIT_TYPES_H
#define SPECJIT_TYPES_H

#include "template.h"

typedef enum TypeTrait
{
	TYPE_PLAIN = 1,	   /* its built-in functions run no user's code and raise no notice */
	TYPE_CALENDAR = 2, /* its stable functions depend only on settings, such as TimeZone */
	TYPE_UNSIGNED = 4,
	TYPE_COLLATED = 8 /* its equality, hash and order hold only under some collations */
} TypeTrait;

/* When two values are equal.  For a collated type, the collation must be deterministic. */
typedef enum Equality
{
	EQUAL_CALL, /* only the server's function can tell */
	EQUAL_INT,
	EQUAL_FLOAT,
	EQUAL_BYTES,  /* of a varlena */
	EQUAL_BPCHAR, /* likewise, without trailing spaces */
	EQUAL_UUID,
	EQUAL_NUMERIC
} Equality;

/* Which inline form of the type's default hash function serves. */
typedef enum HashKind
{
	HASH_NONE,
	HASH_INT,
	HASH_FLOAT,
	HASH_BYTES,
	HASH_BPCHAR,
	HASH_UUID,
	HASH_NUMERIC
} HashKind;

typedef struct SqlType
{
	Oid oid; /* InvalidOid in the row that stands for all unknown types */

	/* As in pg_type.  The length of an unknown type is 0. */
	int16 length;
	bool byval;
	char align;

	SpecType native; /* how a kernel holds a value */
	unsigned traits;

	Oid equal; /* the functions of its "=" and "<>" */
	Oid unequal;
	Equality equality;
	HashKind hash;

	Oid comparator; /* of its default B-tree operator class */
	KeyOrder order;
	Member member; /* in the store of a DISTINCT aggregate */

	Oid output;
	Oid send;
	Encoder encoder;
} SqlType;

/*
 * These never return NULL, and never raise an error.  The first reads the catalog only for a type
 * that is not built in.  An enum becomes unknown once it is dropped, which can happen while a query
 * runs, so whatever must agree with a kernel keeps the row that lowering found.
 */
extern const SqlType *sql_type(Oid type);

/* The first row that names the function, in any column. */
extern const SqlType *sql_type_of_function(Oid function);

/* The narrowest signed integer that holds the type's values.  A bool is given the widest. */
INLINE Width
type_width(const SqlType *type)
{
	if (type->length == sizeof(int16))
		return WIDTH_INT2;
	return type->length == sizeof(int32) && !(type->traits & TYPE_UNSIGNED) ? WIDTH_INT4
																			: WIDTH_INT8;
}

INLINE Precision
type_precision(const SqlType *type)
{
	return type->length == sizeof(float4) ? PRECISION_FLOAT4 : PRECISION_FLOAT8;
}

/* For an equality that is of bytes. */
INLINE BytesKind
equality_bytes_kind(Equality equality)
{
	if (equality == EQUAL_BPCHAR)
		return BYTES_BPCHAR;
	return equality == EQUAL_UUID ? BYTES_UUID : BYTES_TEXT;
}

#endif
