/*
 * Making and freeing blocks, and moving them to and from the file.  A block on disk is read back
 * into its reader's own memory, so readers at different positions do not disturb one another.
 */
#include "rows.h"

#include "commands/tablespace.h"
#include "miscadmin.h"

#define BLOCK_BYTES (16 * 1024)
#define FIRST_BLOCK_BYTES 2048
#define FIRST_BLOCKS 8

void
rows_init(Rows *rows, EState *estate)
{
	*rows = (Rows) {.estate = estate,
					.oldest_end = PG_INT64_MAX,
					.memory = estate->es_query_cxt,
					.room = FIRST_BLOCKS,
					.full = palloc(FIRST_BLOCKS * sizeof(Block))};
}

static void
close_file(Datum file)
{
	BufFileClose((BufFile *) DatumGetPointer(file));
}

/* The executor shuts the context down when it ends.  After an error the file's owner closes it. */
static void
open_file(Rows *rows)
{
	MemoryContext caller = MemoryContextSwitchTo(rows->memory);

	PrepareTempTablespaces();
	rows->file = BufFileCreateTemp(false);
	RegisterExprContextCallback(CreateExprContext(rows->estate), close_file,
								PointerGetDatum(rows->file));
	MemoryContextSwitchTo(caller);
}

static void
seek_file(Rows *rows, int64 offset)
{
	if (BufFileSeek(rows->file, 0, offset, SEEK_SET) != 0)
		ereport(ERROR,
				(errcode_for_file_access(), errmsg("could not seek in a window's temporary file")));
}

/* The tuples are closed up where they lie, and written with one call. */
static void
write_block(Rows *rows, Block *block)
{
	uint32 length = 0;

	for (int64 i = 0; i < block->count; i++)
	{
		Bytes bytes = tuple_for_disk((MinimalTuple) (block->data + *block_offset(block, i)));

		memmove(block->data + length, bytes.data, bytes.length);
		length += bytes.length;
	}
	if (rows->file == NULL)
		open_file(rows);
	block->file_offset = rows->on_disk++ > 0 ? rows->file_end : 0;
	seek_file(rows, block->file_offset);
	BufFileWrite(rows->file, block->data, length);
	rows->file_end = block->file_offset + length;
	rows->has_spilled = true;
	pfree(block->data);
	block->data = NULL;
	block->used = length;
}

/* They are read into the end of the memory, and spread out from its start. */
static void
read_block(Rows *rows, Reader *reader, const Block *stored)
{
	Block *block = &reader->block;
	size_t wanted = stored->size + stored->used;
	const char *from;

	if (wanted > reader->room)
	{
		if (reader->memory != NULL)
			pfree(reader->memory);
		reader->room = Max(wanted, 2 * BLOCK_BYTES);
		reader->memory = MemoryContextAllocHuge(rows->memory, reader->room);
	}
	*block = (Block) {.first = stored->first, .data = reader->memory, .size = stored->size};
	from = reader->memory + stored->size;
	seek_file(rows, stored->file_offset);
	if (BufFileRead(rows->file, reader->memory + stored->size, stored->used) != stored->used)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not read from a window's temporary file")));
	for (; block->count < stored->count; block->count++)
	{
		MinimalTuple tuple = (MinimalTuple) (block->data + block->used);

		memcpy(&tuple->t_len, from, sizeof(uint32));
		memcpy((char *) tuple + TUPLE_BODY, from + sizeof(uint32), tuple->t_len - TUPLE_BODY);
		from += sizeof(uint32) + tuple->t_len - TUPLE_BODY;
		*block_offset(block, block->count) = (uint32) block->used;
		block->used += MAXALIGN(tuple->t_len);
	}
}

static void
note_oldest(Rows *rows)
{
	const Block *oldest = &rows->full[rows->oldest];

	rows->oldest_end = rows->oldest < rows->nfull ? oldest->first + oldest->count : PG_INT64_MAX;
}

/*
 * The server takes more for each row than "held" counts.  It frees them one at a time, though,
 * where our oldest block may be almost all unwanted.
 */
static void
keep_block(Rows *rows, Block block)
{
	size_t unwanted = rows->oldest < rows->nfull ? rows->full[rows->oldest].used : block.used;

	if (rows->held + block.used > (size_t) work_mem * 1024 + unwanted)
		write_block(rows, &block);
	else
		rows->held += block.used;
	if (rows->nfull == rows->room && 2 * rows->oldest < rows->nfull)
	{
		rows->room *= 2;
		rows->full = repalloc_huge(rows->full, rows->room * sizeof(Block));
	}
	else if (rows->nfull == rows->room)
	{
		rows->nfull -= rows->oldest;
		memmove(rows->full, rows->full + rows->oldest, rows->nfull * sizeof(Block));
		rows->oldest = 0;
	}
	rows->full[rows->nfull++] = block;
	note_oldest(rows);
}

/* A large tuple has a block of its own, so that little of any block is wasted. */
void
rows_turn_block(Rows *rows, size_t size)
{
	Block *block = &rows->filling;
	size_t usual = block->data == NULL ? FIRST_BLOCK_BYTES : BLOCK_BYTES;

	if (block->data != NULL)
		keep_block(rows, *block);
	*block = (Block) {.first = rows_end(rows),
					  .size = size > usual / 4 ? size + MAXIMUM_ALIGNOF : usual};
	block->data = MemoryContextAllocHuge(rows->memory, block->size);
}

void
rows_release(Rows *rows, int64 position)
{
	for (; rows->oldest_end <= position; note_oldest(rows))
	{
		Block *block = &rows->full[rows->oldest++];

		if (block->data == NULL)
			rows->on_disk--;
		else
		{
			rows->held -= block->used;
			pfree(block->data);
		}
	}
}

void
rows_seek(Rows *rows, Reader *reader, int64 position)
{
	int64 low = rows->oldest;
	int64 high = rows->nfull;

	if (low == high || position < rows->full[low].first)
		elog(ERROR, "specjit: internal error: a window's row has been released");
	while (high - low > 1)
	{
		int64 middle = (low + high) / 2;

		*(rows->full[middle].first <= position ? &low : &high) = middle;
	}
	if (rows->full[low].data != NULL)
		reader->block = rows->full[low];
	else
		read_block(rows, reader, &rows->full[low]);
}
