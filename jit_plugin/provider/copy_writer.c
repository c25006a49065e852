/*
 * COPY's header, the framing of each row, and its trailer.  Each row is built in one buffer, by a
 * kernel or by the loop here, and is given to the stream only when it is whole.
 */
#include "copy_writer.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "ir_templates/runtime/output.h"
#include "ir_templates/server/copy.h"

static void
prepare_output(Output *out, const CopyFormatOptions *options, int ncolumns)
{
	int encoding = options->file_encoding >= 0 ? options->file_encoding : pg_get_client_encoding();

	output_init(out);
	out->csv = COPY_IS_CSV(options);
	out->single_column = ncolumns == 1;
	out->delimiter = options->delim[0];
	if (out->csv)
	{
		out->quote = options->quote[0];
		out->escape = options->escape[0];
	}
	out->encoding = encoding;
	out->converts =
		!COPY_IS_BINARY(options) && encoding != GetDatabaseEncoding() && encoding != PG_SQL_ASCII;
	out->null = (Bytes) {options->null_print, options->null_print_len};
	out->converted_null = output_convert(out, out->null);
}

/* Each field of text has left a delimiter after it. */
static Bytes
take_message(Output *out, bool ends_line)
{
	Bytes message;

	if (ends_line && output_length(out) == 0)
		out->end++;
	if (ends_line)
		out->end[-1] = '\n';
	message = (Bytes) {out->start, output_length(out)};
	out->end = out->start;
	return message;
}

/* Between rows, the buffer already holds the next one's count of fields. */
static void
begin_row(Encoding *encoding)
{
	if (encoding->binary)
		put_big_endian(&encoding->output, list_length(encoding->attnos), sizeof(int16));
}

static inline void
end_row(CopyWriter *self)
{
	copy_stream_write_row(self->stream,
						  take_message(&self->encoding.output, !self->encoding.binary));
	begin_row(&self->encoding);
}

/* One page's rows can be gigabytes of toasted values. */
static void
send_kernels_row(Output *out)
{
	CopyWriter *self = (CopyWriter *) out;

	end_row(self);
	if (self->processed != NULL)
		++*self->processed;
	CHECK_FOR_INTERRUPTS();
}

static void
write_names(CopyWriter *self, TupleDesc descriptor)
{
	Output *out = &self->encoding.output;
	ListCell *cell;

	foreach(cell, self->encoding.attnos)
	{
		output_append_field(out, NameStr(TupleDescAttr(descriptor, lfirst_int(cell) - 1)->attname),
							false);
		*out->end++ = out->delimiter;
	}
	copy_stream_write(self->stream, take_message(out, true));
}

void
copy_writer_begin(CopyWriter *self, CopyStream *stream, TupleDesc descriptor, List *attnos,
				  const List *quoted, const CopyFormatOptions *options)
{
	/* The signature, no flags and no extension.  It shares a message with whatever comes next. */
	static const char binary_header[19] = "PGCOPY\n\377\r\n";
	Encoding *encoding = &self->encoding;

	self->stream = stream;
	self->row_memory =
		AllocSetContextCreate(CurrentMemoryContext, "specjit COPY row", ALLOCSET_DEFAULT_SIZES);
	encoding->binary = COPY_IS_BINARY(options);
	encoding->attnos = attnos;
	encoding->columns = palloc0(sizeof(Column) * list_length(attnos));
	prepare_output(&encoding->output, options, list_length(attnos));
	encoding->output.send = send_kernels_row;
	for (int i = 0; i < list_length(attnos); i++)
	{
		int attno = list_nth_int(attnos, i);
		Column *column = &encoding->columns[i];

		column_init(column, TupleDescAttr(descriptor, attno - 1)->atttypid,
					COPY_IS_BINARY(options));
		column->output = &encoding->output;
		column->force_quote = options->force_quote_all || list_member_int(quoted, attno);
		if (encoding->output.converts)
			column->encoder = ENCODE_SERVER;
	}
	if (COPY_IS_BINARY(options))
		output_append(&encoding->output, binary_header, sizeof(binary_header));
	else if (options->header_line != COPY_HEADER_FALSE)
		write_names(self, descriptor);
	begin_row(encoding);
}

void
copy_writer_row(CopyWriter *self, TupleTableSlot *slot)
{
	Encoding *encoding = &self->encoding;
	MemoryContext caller = MemoryContextSwitchTo(self->row_memory);

	reset_if_used(self->row_memory);
	slot_getallattrs(slot);
	for (int i = 0; i < list_length(encoding->attnos); i++)
	{
		int index = list_nth_int(encoding->attnos, i) - 1;

		encode_field(&encoding->output, slot->tts_values[index], slot->tts_isnull[index],
					 &encoding->columns[i], encoding->columns[i].encoder, encoding->binary, true);
	}
	MemoryContextSwitchTo(caller);
	end_row(self);
}

void
copy_writer_finish(CopyWriter *self)
{
	Output *out = &self->encoding.output;

	if (!self->encoding.binary)
		return;
	out->end -= sizeof(int16);
	put_big_endian(out, -1, sizeof(int16));
	copy_stream_write(self->stream, take_message(out, false));
}
