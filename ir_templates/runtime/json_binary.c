/*
 * Writing values in the form that values/jsonb.h describes, with no tree in between.  A container's
 * entries come before its data, so room is left for them and each is filled in when its child has
 * been written.
 */
#include "json.h"

#include "utils/fmgrprotos.h"

#include "ir_templates/values/fixed.h"
#include "ir_templates/values/jsonb.h"

static inline void
align(Output *out)
{
	output_require(out, sizeof(uint32));
	memset(out->end, 0, sizeof(uint32));
	out->end = out->start + INTALIGN(output_length(out));
}

static uint32
write_slice(Output *out, Slice value)
{
	if (value.origin == JENTRY_ISNUMERIC || value.origin == JENTRY_ISCONTAINER)
		align(out);
	output_append(out, value.bytes.data, value.bytes.length);
	return value.origin;
}

/* The server reads each number's text as a numeric.  One in the short form comes out the same. */
static bool
write_number(Output *out, JsonShape *shape, Datum value)
{
	Encoder encoder = shape->column.encoder;
	size_t start = output_length(out);
	varattrib_4b header;
	Bytes digits;

	if (encoder <= ENCODE_INT8)
		value =
			specjit_fixed_pack(&(Fixed) {.value = encoder == ENCODE_INT8   ? DatumGetInt64(value)
												  : encoder == ENCODE_INT4 ? DatumGetInt32(value)
																		   : DatumGetInt16(value)});
	else if (encoder != ENCODE_NUMERIC)
	{
		if (!encode_value(out, &value, &shape->column, encoder, false) ||
			(uint8) (out->end[-1] - '0') > 9)
			return false;
		*out->end = '\0';
		out->end = out->start + start;
		value = DirectFunctionCall3(numeric_in, CStringGetDatum(out->end), InvalidOid,
									Int32GetDatum(-1));
	}
	digits = bytes_of(value, BYTES_TEXT);
	if ((packed_word(digits.data) & PACKED_FORM) != PACKED_SHORT)
		return false;
	align(out);
	SET_VARSIZE(&header, VARHDRSZ + digits.length);
	output_append(out, &header, VARHDRSZ);
	output_append(out, digits.data, digits.length);
	return true;
}

uint32
jsonb_entry(uint32 type, int index, size_t start, size_t end, bool in_array)
{
	if (unlikely(end > JENTRY_OFFLENMASK))
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 in_array
					 ? errmsg("total size of jsonb array elements exceeds the maximum of %d bytes",
							  JENTRY_OFFLENMASK)
					 : errmsg("total size of jsonb object elements exceeds the maximum of %d bytes",
							  JENTRY_OFFLENMASK)));
	return type | (index % JB_OFFSET_STRIDE == 0 ? JENTRY_HAS_OFF | end : end - start);
}

/* Offsets into the buffer, which can move. */
typedef struct Building
{
	size_t entries;
	size_t data;
	size_t last_end; /* from the start of the data */
	int count;
	bool is_array;
} Building;

static Building
begin_container(Output *out, int count, bool is_array)
{
	uint32 header = count | (is_array ? JB_FARRAY : JB_FOBJECT);
	size_t entries_size = sizeof(JEntry) * count * (is_array ? 1 : 2);

	align(out);
	output_append(out, &header, sizeof(header));
	output_require(out, entries_size);
	out->end += entries_size;
	return (Building) {output_length(out) - entries_size, output_length(out), 0, 0, is_array};
}

static inline void
end_child(Output *out, Building *container, uint32 type)
{
	size_t end = output_length(out) - container->data;
	JEntry entry =
		jsonb_entry(type, container->count, container->last_end, end, container->is_array);

	memcpy(out->start + container->entries + sizeof(entry) * container->count++, &entry,
		   sizeof(entry));
	container->last_end = end;
}

static bool
write_array(Output *out, JsonShape *shape, Datum array)
{
	Building container;
	Datum *values;
	bool *nulls;
	int count;

	if (!json_open_array(shape, array, &values, &nulls, &count))
		return false;
	container = begin_container(out, count, true);
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		end_child(out, &container,
				  jsonb_write(out, shape->element, (NullableDatum) {values[i], nulls[i]}));
	}
	return true;
}

uint32
jsonb_write(Output *out, JsonShape *shape, NullableDatum value)
{
	size_t start = output_length(out);
	JsonKind kind = shape->kind;

	if (value.isnull)
		return JENTRY_ISNULL;
	if (kind == AS_BOOL)
		return DatumGetBool(value.value) ? JENTRY_ISBOOL_TRUE : JENTRY_ISBOOL_FALSE;
	if (kind == AS_NUMBER && write_number(out, shape, value.value))
		return JENTRY_ISNUMERIC;
	if (kind >= AS_STRING && kind <= AS_LABEL && json_write_string(out, shape, value.value) &&
		output_length(out) - start <= JENTRY_OFFLENMASK)
		return JENTRY_ISSTRING;
	if (kind == AS_ARRAY && write_array(out, shape, value.value))
		return JENTRY_ISCONTAINER;
	if (kind == AS_RECORD)
		return jsonb_write_object(out, json_open_record(shape, value.value));
	out->end = out->start + start;
	return write_slice(out, jsonb_value_of(kind == AS_JSONB
											   ? value.value
											   : FunctionCall1(&shape->by_server, value.value)));
}

Datum
jsonb_convert(JsonShape *shape, NullableDatum value)
{
	Output out = begin_varlena();
	uint32 type = jsonb_write(&out, shape, value);

	if (type == JENTRY_ISCONTAINER)
		return end_varlena(&out);
	return specjit_jsonb_datum(
		&(Slice) {{out.start + VARHDRSZ, output_length(&out) - VARHDRSZ}, type});
}

uint32
jsonb_write_object(Output *out, const JsonObject *object)
{
	Building container = begin_container(out, object->count, object->is_array);
	JsonMember *end = object->members + object->count;

	for (int i = 0; i < list_length(object->early); i++)
	{
		JsonMember *member = list_nth(object->early, i);
		NullableDatum *value = &object->values[member->number];

		if (!value->isnull)
			value->value = jsonb_convert(&member->shape, *value);
	}
	for (const JsonMember *member = object->members; !object->is_array && member < end; member++)
		end_child(out, &container, write_slice(out, (Slice) {member->label, JENTRY_ISSTRING}));
	for (JsonMember *member = object->members; member < end; member++)
		end_child(out, &container,
				  jsonb_write(out, &member->shape, object->values[member->number]));
	return JENTRY_ISCONTAINER;
}
