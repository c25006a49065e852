/*
 * The "copy" site.  Its kernel deforms a row and runs each column's encoder.  Until there is one, a
 * loop runs the same encoders, so a COPY gains from its first row and nothing is ever handed back.
 */
#include "copy.h"

#include "mb/pg_wchar.h"

#include "ir_templates/runtime/output.h"
#include "site.h"

struct CopyWriter
{
	Site *site;
	ExprContext *econtext;
	bool binary;
	bool has_header;
	List *attnos;
	Column *columns;
	Output output;
};

typedef struct CopySite
{
	Site site;
	CopyWriter *writer;
} CopySite;

static Lowered
lower_copy_site(Site *site)
{
	CopyWriter *self = ((CopySite *) site)->writer;

	return lower_copy(site->node, self->econtext, self->attnos, self->columns, self->binary,
					  &self->output);
}

static const SiteType copy_site = {"copy", lower_copy_site, 4};

static void
prepare_output(Output *out, const CopyFormatOptions *options, int ncolumns)
{
	int encoding = options->file_encoding >= 0 ? options->file_encoding : pg_get_client_encoding();

	output_init(out);
	out->csv = options->csv_mode;
	out->single_column = ncolumns == 1;
	out->delimiter = options->delim[0];
	if (out->csv)
	{
		out->quote = options->quote[0];
		out->escape = options->escape[0];
	}
	out->encoding = encoding;
	out->converts =
		!options->binary && encoding != GetDatabaseEncoding() && encoding != PG_SQL_ASCII;
	out->null = (Bytes) {options->null_print, options->null_print_len};
	out->converted_null = output_convert(out, out->null);
}

CopyWriter *
copy_writer_create(TupleDesc descriptor, List *attnos, const List *quoted,
				   const CopyFormatOptions *options)
{
	CopyWriter *self = palloc0(sizeof(CopyWriter));

	self->binary = options->binary;
	self->has_header = options->header_line != COPY_HEADER_FALSE;
	self->attnos = attnos;
	self->columns = palloc0(sizeof(Column) * list_length(attnos));
	prepare_output(&self->output, options, list_length(attnos));
	for (int i = 0; i < list_length(attnos); i++)
	{
		int attno = list_nth_int(attnos, i);
		Column *column = &self->columns[i];

		column_init(column, TupleDescAttr(descriptor, attno - 1)->atttypid, self->binary);
		column->force_quote = options->force_quote_all || list_member_int(quoted, attno);
		if (self->output.converts)
			column->encoder = ENCODE_SERVER;
	}
	return self;
}

void
copy_writer_attach(CopyWriter *self, PlanState *node)
{
	MemoryContext caller = MemoryContextSwitchTo(node->state->es_query_cxt);
	Execution *execution = execution_find(node->state);
	CopySite *site;

	if (execution == NULL)
		execution = execution_begin(node->state, false);
	site = site_create(execution, node, &copy_site, sizeof(CopySite));
	site->writer = self;
	self->site = &site->site;
	self->econtext = CreateExprContext(node->state);
	if (self->attnos == NIL || self->output.converts)
		site_decline(self->site, "no column has an encoder");
	MemoryContextSwitchTo(caller);
}

/* Lowering and heat learn the rows' layout and number from a node.  This one is never run. */
void
copy_writer_attach_to_table(CopyWriter *self, EState *estate, Relation table, TupleTableSlot *slot)
{
	SeqScanState *source = makeNode(SeqScanState);

	source->ss.ps.plan = (Plan *) makeNode(SeqScan);
	source->ss.ps.state = estate;
	source->ss.ss_currentRelation = table;
	source->ss.ss_ScanTupleSlot = slot;
	estate->es_jit_flags = PGJIT_PERFORM | PGJIT_EXPR | (jit_tuple_deforming ? PGJIT_DEFORM : 0);
	copy_writer_attach(self, &source->ss.ps);
}

static Bytes
take_message(Output *out)
{
	Bytes message = {out->start, output_length(out)};

	out->end = out->start;
	return message;
}

/* Each field has left a delimiter after it. */
static void
end_line(Output *out)
{
	if (output_length(out) == 0)
		out->end++;
	out->end[-1] = '\n';
}

Bytes
copy_writer_header(CopyWriter *self, TupleDesc descriptor)
{
	/* The signature, no flags and no extension.  It shares a message with whatever comes next. */
	static const char binary_header[19] = "PGCOPY\n\377\r\n";
	Output *out = &self->output;
	ListCell *cell;

	if (self->binary)
		output_append(out, binary_header, sizeof(binary_header));
	if (self->binary || !self->has_header)
		return (Bytes) {0};
	foreach(cell, self->attnos)
	{
		output_append_field(out, NameStr(TupleDescAttr(descriptor, lfirst_int(cell) - 1)->attname),
							false);
		*out->end++ = out->delimiter;
	}
	end_line(out);
	return take_message(out);
}

static void
encode_in_loop(CopyWriter *self, TupleTableSlot *slot)
{
	slot_getallattrs(slot);
	for (int i = 0; i < list_length(self->attnos); i++)
	{
		int index = list_nth_int(self->attnos, i) - 1;

		encode_field(&self->output, slot->tts_values[index], slot->tts_isnull[index],
					 &self->columns[i], self->columns[i].encoder, self->binary, true);
	}
}

Bytes
copy_writer_row(CopyWriter *self, TupleTableSlot *slot)
{
	Site *site = self->site;
	Output *out = &self->output;
	MemoryContext caller;

	if (site->function == NULL && !site->declined)
		site_count_cold(site, 1);
	caller = MemoryContextSwitchTo(self->econtext->ecxt_per_tuple_memory);
	reset_if_used(CurrentMemoryContext);
	if (self->binary)
		put_big_endian(out, list_length(self->attnos), sizeof(int16));
	if (site->function != NULL)
	{
		self->econtext->ecxt_outertuple = slot;
		site->function(&site->frame);
		site->rows++;
	}
	else
		encode_in_loop(self, slot);
	if (!self->binary)
		end_line(out);
	MemoryContextSwitchTo(caller);
	return take_message(out);
}

Bytes
copy_writer_trailer(CopyWriter *self)
{
	if (self->binary)
		put_big_endian(&self->output, -1, sizeof(int16));
	return take_message(&self->output);
}
