/* COPY's fields, and casts to text. */
#include "output.h"

void
field(const Frame *frame, Datum value, bool isnull, Datum binding, Encoder encoder, bool binary,
	  bool escaped)
{
	encode_field(frame->output, value, isnull, (Column *) DatumGetPointer(binding), encoder, binary,
				 escaped);
}

Datum
cast_to_text(Datum value, Datum binding, Encoder encoder)
{
	Cast *cast = (Cast *) DatumGetPointer(binding);
	Output *out = &cast->scratch;

	out->end = out->start;
	encode_value(out, value, false, &cast->column, encoder, false);
	return PointerGetDatum(cstring_to_text_with_len(out->start, (int) (out->end - out->start)));
}
