#include "copy.h"

#include "commands/copy.h"
#include "commands/progress.h"
#include "mb/pg_wchar.h"
#include "pgstat.h"

#include "jit_plugin/runtime/output.h"
#include "site.h"

/*
 * The start of the server's receiver, whose count becomes the command's.  Its definition is
 * private, so we rely on this only after seeing the count go to 1 with the first row.
 */
typedef struct StockReceiver
{
	DestReceiver receiver;
	void *state;
	uint64 rows;
} StockReceiver;

typedef struct CopySite
{
	Site site;
	DestReceiver receiver;
	StockReceiver *stock;
	RowSink sink;
	ExprContext *econtext;

	bool binary;
	List *attnos;
	Column *columns;
	Output output;
	int64 bytes;
} CopySite;

static Lowered
lower_copy_site(Site *site)
{
	CopySite *self = (CopySite *) site;

	return lower_copy(site->node, self->econtext, self->attnos, self->columns, self->binary,
					  &self->output);
}

static const SiteType copy_site = {"copy", lower_copy_site, 4};

static CopySite *
site_of(DestReceiver *receiver)
{
	return (CopySite *) ((char *) receiver - offsetof(CopySite, receiver));
}

/* The same encoders as the kernel's, so that a COPY gains before that is ready. */
static void
encode_in_loop(CopySite *self, TupleTableSlot *slot)
{
	slot_getallattrs(slot);
	for (int i = 0; i < list_length(self->attnos); i++)
	{
		int index = list_nth_int(self->attnos, i) - 1;

		encode_field(&self->output, slot->tts_values[index], slot->tts_isnull[index],
					 &self->columns[i], self->columns[i].encoder, self->binary, true);
	}
}

static void
encode_row(CopySite *self, TupleTableSlot *slot)
{
	Site *site = &self->site;
	Output *out = &self->output;
	MemoryContext caller;

	if (site->function == NULL && !site->declined)
		site_count_cold(site, 1);
	caller = MemoryContextSwitchTo(self->econtext->ecxt_per_tuple_memory);
	reset_if_used(CurrentMemoryContext);
	out->end = out->start;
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
		out->end[-1] = '\n';
	MemoryContextSwitchTo(caller);
}

static bool
receive_row(TupleTableSlot *slot, DestReceiver *receiver)
{
	CopySite *self = site_of(receiver);
	size_t length;

	encode_row(self, slot);
	length = self->output.end - self->output.start;
	self->sink(self->output.start, length);
	self->bytes += (int64) length;
	pgstat_progress_update_param(PROGRESS_COPY_BYTES_PROCESSED, self->bytes);
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED, (int64) ++self->stock->rows);
	return true;
}

static bool
pass_row(TupleTableSlot *slot, DestReceiver *receiver)
{
	DestReceiver *stock = &site_of(receiver)->stock->receiver;

	return stock->receiveSlot(slot, stock);
}

/* A binary header stays in the server's buffer until it sends a row itself. */
static bool
receive_first_row(TupleTableSlot *slot, DestReceiver *receiver)
{
	CopySite *self = site_of(receiver);
	bool more = pass_row(slot, receiver);

	if (MyBEEntry != NULL)
		self->bytes = MyBEEntry->st_progress_param[PROGRESS_COPY_BYTES_PROCESSED];
	receiver->receiveSlot = self->stock->rows == 1 ? receive_row : pass_row;
	return more;
}

static void
prepare_columns(CopySite *self, TupleDesc descriptor, const CopyFormatOptions *options)
{
	List *quoted =
		options->force_quote != NIL ? CopyGetAttnums(descriptor, NULL, options->force_quote) : NIL;

	self->columns = palloc0(sizeof(Column) * list_length(self->attnos));
	for (int i = 0; i < list_length(self->attnos); i++)
	{
		int attno = list_nth_int(self->attnos, i);

		column_init(&self->columns[i], TupleDescAttr(descriptor, attno - 1)->atttypid,
					self->binary);
		self->columns[i].force_quote = options->force_quote_all || list_member_int(quoted, attno);
	}
}

static void
prepare_output(CopySite *self, const CopyFormatOptions *options)
{
	Output *out = &self->output;

	output_init(out);
	out->csv = options->csv_mode;
	out->single_column = list_length(self->attnos) == 1;
	out->delimiter = options->delim[0];
	out->null = (Bytes) {pstrdup(options->null_print), options->null_print_len};
	if (out->csv)
	{
		out->quote = options->quote[0];
		out->escape = options->escape[0];
	}
}

/* The server has already accepted the options and the columns, so nothing here raises an error. */
DestReceiver *
copy_receiver(Execution *execution, QueryDesc *query, const CopyStmt *statement, RowSink sink)
{
	List *attnos = CopyGetAttnums(query->tupDesc, NULL, statement->attlist);
	CopyFormatOptions options = {0};
	CopySite *self;
	int encoding;

	ProcessCopyOptions(NULL, &options, false, statement->options);
	encoding = options.file_encoding >= 0 ? options.file_encoding : pg_get_client_encoding();
	if (attnos == NIL || (!options.binary && encoding != GetDatabaseEncoding()))
		return NULL;

	self = site_create(execution, query->planstate, &copy_site, sizeof(CopySite));
	self->stock = (StockReceiver *) query->dest;
	self->receiver = *query->dest; /* its other functions do nothing */
	self->receiver.receiveSlot = receive_first_row;
	self->sink = sink;
	self->econtext = CreateExprContext(query->estate);
	self->binary = options.binary;
	self->attnos = attnos;
	prepare_columns(self, query->tupDesc, &options);
	prepare_output(self, &options);
	return &self->receiver;
}
