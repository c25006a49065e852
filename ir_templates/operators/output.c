/*
 * COPY's fields, and casts to text.  The encoder is an immediate, so only the code for a column's
 * own type is left in a kernel.
 */
#include "output.h"

void
field(Datum value, bool isnull, Datum binding, Encoder encoder, bool binary, bool escaped)
{
	Column *column = (Column *) DatumGetPointer(binding);

	encode_field(column->output, value, isnull, column, encoder, binary, escaped);
}

bool
send_row(Datum binding)
{
	Output *out = (Output *) DatumGetPointer(binding);

	out->send(out);
	return true;
}

/* The first operand is the field before, or anything. */
bool
loose_field(bool earlier, Datum value, bool isnull, Datum binding, int number)
{
	((LooseRecord *) DatumGetPointer(binding))->fields[number] = (NullableDatum) {value, isnull};
	return true;
}

/* The buffer is the result, so a cast keeps no memory from one row to the next. */
Datum
cast_to_text(Datum value, Datum binding, Encoder encoder)
{
	Column *column = (Column *) DatumGetPointer(binding);
	Output out;

	output_allocate(&out, 2 * SMALL_FIELD);
	out.end += VARHDRSZ;
	if (unlikely(!encode_value(&out, &value, column, encoder, false)))
	{
		pfree(out.start);
		return specjit_cast_by_server(value, column);
	}
	SET_VARSIZE(out.start, output_length(&out));
	return PointerGetDatum(out.start);
}
