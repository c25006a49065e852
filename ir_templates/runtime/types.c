/*
 * The rows of types.def as a table, and the look-ups that types.h describes.  A type that has no
 * row gets one that leaves all of its work to the server, so no caller has to test for that.
 */
#include "ir_templates/types.h"

#include "catalog/pg_type.h"
#include "utils/fmgroids.h"

#include "ir_templates/server/catalog.h"

enum
{
#define TYPE(name, ...) ROW_##name,
#include "ir_templates/types.def"
#undef TYPE
};

static const SqlType rows[] = {
#define TYPE(name, length, align, native, traits, operators, equality, hash, comparator, order, \
			 member, io, encoder) \
	{name##OID, length,		 (native) != SPEC_DATUM, TYPALIGN_##align, \
	 native,	traits,		 F_##operators##EQ,		 F_##operators##NE, \
	 equality,	hash,		 F_##comparator,		 order, \
	 member,	F_##io##OUT, F_##io##SEND,			 encoder},
#include "ir_templates/types.def"
#undef TYPE
};

static const SqlType unknown = {.native = SPEC_DATUM,
								.equality = EQUAL_CALL,
								.hash = HASH_NONE,
								.order = ORDER_CALL,
								.member = MEMBER_NONE,
								.encoder = ENCODE_SERVER};

const SqlType *
sql_type(Oid type)
{
	switch (type)
	{
#define TYPE(name, ...) \
	case name##OID: \
		return &rows[ROW_##name];
#include "ir_templates/types.def"
#undef TYPE
		default:
			return is_enum(type) ? &rows[ROW_ANYENUM] : &unknown;
	}
}

const SqlType *
sql_type_of_function(Oid function)
{
	for (const SqlType *row = rows; row < rows + lengthof(rows); row++)
	{
		if (function == row->equal || function == row->unequal || function == row->comparator ||
			function == row->output || function == row->send)
			return row;
	}
	return &unknown;
}
