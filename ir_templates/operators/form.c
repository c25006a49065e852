/* The steps of forming a minimal tuple.  The emitter strings them together for one layout. */
#include "form.h"

Forming sample_forming;

void
form_begin(Forming *forming, Datum binding)
{
	*forming = forming_begin((const Formed *) DatumGetPointer(binding));
}

bool
form_put(Forming *forming, int number, Datum value, bool isnull, int length, int align, bool byval,
		 bool packable)
{
	return unlikely(isnull) || forming_put(forming, number, value, length, align, byval, packable);
}

void
form_finish(const Forming *forming, Datum binding, int natts)
{
	((Formed *) DatumGetPointer(binding))->tuple = forming_finish(forming, natts);
}

bool
form_as_stored(Frame *frame, Datum binding, bool *result)
{
	*result = true;
	return specjit_copy_row(frame, (Formed *) DatumGetPointer(binding));
}
