/*
 * The loop that stands in for a long run of unwanted attributes.  It reads the layout at run time,
 * so a wide table does not make a long kernel.
 */
#include "ir_templates/operators/deform.h"

uint64
specjit_skip_attributes(const InputLayout *layout, HeapTupleHeader tuple, uint64 offset, int first,
						int last)
{
	const char *data = tuple_data(tuple);

	for (int attno = first; attno <= last; attno++)
	{
		const AttributeLayout *attribute = &layout->attributes[attno - 1];

		if (!tuple_has_attribute(tuple, attno))
			continue;
		offset = attribute_start(data, offset, attribute->length, attribute->align);
		offset = attribute_end(data, offset, attribute->length);
	}
	return offset;
}
