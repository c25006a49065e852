/* Equality of text and bpchar under deterministic collations, and the order of uuids. */
#include "bytes.h"

#include "catalog/pg_collation_d.h"
#include "utils/fmgrprotos.h"

/* For toasted values the server is asked, because it can often answer from their sizes alone. */
bool
text_equal(Datum a, Datum b, BytesKind kind)
{
	Bytes left;
	Bytes right;

	if (unlikely(!bytes_in_place(a, &left) || !bytes_in_place(b, &right)))
		return DatumGetBool(
			DirectFunctionCall2Coll(kind == BYTES_BPCHAR ? bpchareq : texteq, C_COLLATION_OID, a, b));
	if (kind == BYTES_BPCHAR)
	{
		bytes_trim_spaces(&left);
		bytes_trim_spaces(&right);
	}
	return bytes_equal(left, right);
}

bool
uuid_compare(Datum a, Datum b, Test test)
{
	return PASSES(test, uuid_number(a), uuid_number(b));
}
