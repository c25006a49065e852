/*
 * The pages of partitions, and the temporary file that takes those which memory cannot.  A page is
 * a whole number of blocks, so any free block of the file will do for any partition.
 */
#include "spill.h"

#include "commands/tablespace.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

/* Each open partition holds a page.  Fewer than the least would take too many passes. */
#define LEAST_PARTITIONS 4
#define MOST_PARTITIONS 256

/* Larger blocks take fewer system calls, but not at the price of having fewer partitions. */
#define WANTED_PARTITIONS 64
#define MOST_BLOCK_BYTES (64 * 1024)

/* It is one block long, unless its only entry needs several. */
struct SpillPage
{
	SpillPage *next;
	uint64 used;
	char data[FLEXIBLE_ARRAY_MEMBER];
};

void
spill_init(Spill *spill, EState *estate, size_t limit, size_t buffers)
{
	size_t block = Min(Max(buffers / WANTED_PARTITIONS, BLCKSZ), MOST_BLOCK_BYTES);

	*spill = (Spill) {.limit = limit,
					  .buffers = buffers,
					  .estate = estate,
					  .block_size = pg_prevpower2_32(block),
					  .file = -1};
}

static void
close_file(Datum argument)
{
	Spill *spill = (Spill *) DatumGetPointer(argument);

	FileClose(spill->file);
	spill->file = -1;
}

void
spill_reset(Spill *spill)
{
	if (spill->closer != NULL)
		FreeExprContext(spill->closer, true);
	if (spill->memory != NULL)
		MemoryContextDelete(spill->memory);
	spill->closer = NULL;
	spill->memory = NULL;
	spill->open = spill->oversized = NULL;
	spill->waiting = spill->free_blocks = NIL;
	spill->held = 0;
	spill->nblocks = 0;
	spill->servers_bytes = 0;
}

/* The executor shuts the context down when it ends.  After an error the file's owner closes it. */
static void
open_file(Spill *spill)
{
	PrepareTempTablespaces();
	spill->closer = CreateExprContext(spill->estate);
	spill->file = OpenTemporaryFile(false);
	RegisterExprContextCallback(spill->closer, close_file, PointerGetDatum(spill));
}

static size_t
page_bytes(const Spill *spill, size_t used)
{
	return TYPEALIGN(spill->block_size, offsetof(SpillPage, data) + used);
}

static void
free_page(Spill *spill, SpillPage *page)
{
	spill->held -= page_bytes(spill, page->used);
	pfree(page);
}

static void
write_block(Spill *spill, Partition *partition, char *data)
{
	int block = spill->free_blocks != NIL ? llast_int(spill->free_blocks) : spill->nblocks++;
	MemoryContext caller = MemoryContextSwitchTo(spill->memory);

	spill->free_blocks = list_truncate(spill->free_blocks, list_length(spill->free_blocks) - 1);
	partition->blocks = lappend_int(partition->blocks, block);
	MemoryContextSwitchTo(caller);
	if (FileWrite(spill->file, data, spill->block_size, (off_t) block * spill->block_size,
				  WAIT_EVENT_BUFFILE_WRITE) != spill->block_size)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not write to file \"%s\": %m", FilePathName(spill->file))));
	pgBufferUsage.temp_blks_written += spill->block_size / BLCKSZ;
}

static void
seal_page(Partition *partition)
{
	if (partition->cursor != NULL)
		partition->last->used = partition->cursor - partition->last->data;
	partition->cursor = partition->end = NULL;
}

/* The end of a page is cleared, so that nothing else of this process reaches the disk. */
static void
write_pages(Spill *spill, Partition *partition)
{
	if (spill->file < 0)
		open_file(spill);
	while (partition->first != NULL)
	{
		SpillPage *page = partition->first;
		size_t size = page_bytes(spill, page->used);

		partition->first = page->next;
		memset(page->data + page->used, 0, size - offsetof(SpillPage, data) - page->used);
		for (size_t at = 0; at < size; at += spill->block_size)
			write_block(spill, partition, (char *) page + at);
		free_page(spill, page);
	}
}

static bool
needs_disk(const Spill *spill, size_t more)
{
	return spill->held + more > spill->limit && spill->servers_bytes > spill->servers_limit;
}

static SpillPage *
new_page(Spill *spill, size_t used)
{
	SpillPage *page = MemoryContextAllocHuge(spill->memory, page_bytes(spill, used));

	spill->held += page_bytes(spill, used);
	page->next = NULL;
	page->used = used;
	return page;
}

void
spill_turn_page(Spill *spill, Partition *partition, size_t size)
{
	SpillPage *page;

	seal_page(partition);
	if (partition->first != NULL && needs_disk(spill, page_bytes(spill, size)))
		write_pages(spill, partition);
	if (spill->oversized != NULL && needs_disk(spill, page_bytes(spill, size)))
	{
		seal_page(spill->oversized);
		write_pages(spill, spill->oversized);
	}
	spill->oversized = page_bytes(spill, size) > spill->block_size ? partition : NULL;
	page = new_page(spill, size);
	*(partition->first == NULL ? &partition->first : &partition->last->next) = page;
	partition->last = page;
	partition->cursor = page->data;
	partition->end = (char *) page + page_bytes(spill, size);
}

void
spill_open(Spill *spill, double wanted, const Partition *parent)
{
	uint32 affordable =
		Max(Min(spill->buffers / spill->block_size, MOST_PARTITIONS), LEAST_PARTITIONS);
	uint32 count = Min(pg_nextpower2_32((uint32) Min(Max(wanted, 1), MOST_PARTITIONS)),
					   pg_prevpower2_32(affordable));
	int depth = parent != NULL ? parent->depth + 1 : 1;

	Assert(spill->open == NULL);
	if (spill->memory == NULL)
		spill->memory = AllocSetContextCreate(spill->estate->es_query_cxt, "specjit spill",
											  ALLOCSET_SMALL_SIZES);
	spill->open = MemoryContextAllocZero(spill->memory, count * sizeof(Partition));
	for (uint32 i = 0; i < count; i++)
		spill->open[i].depth = depth;
	spill->mask = count - 1;
	spill->salt = depth * (uint32) HASH_MULTIPLIER;
}

/* The first partitions keep their last pages, so a small spill may need no file at all. */
int
spill_close(Spill *spill)
{
	int before = list_length(spill->waiting);
	MemoryContext caller;

	if (spill->open == NULL)
		return 0;
	caller = MemoryContextSwitchTo(spill->memory);
	for (Partition *partition = spill->open; partition <= &spill->open[spill->mask]; partition++)
	{
		seal_page(partition);
		if (partition->entries == 0)
			continue;
		if (partition->depth > 1 && needs_disk(spill, 0))
			write_pages(spill, partition);
		spill->waiting = lappend(spill->waiting, partition);
	}
	MemoryContextSwitchTo(caller);
	spill->open = spill->oversized = NULL;
	return list_length(spill->waiting) - before;
}

Partition *
spill_next(Spill *spill)
{
	Partition *partition = spill->waiting != NIL ? llast(spill->waiting) : NULL;

	if (partition != NULL)
		spill->waiting = list_delete_last(spill->waiting);
	return partition;
}

SpillReader
spill_reader(Partition *partition, bool keeps)
{
	return (SpillReader) {.partition = partition, .keeps = keeps, .next = partition->first};
}

static void
read_block(Spill *spill, SpillReader *reader, char *data)
{
	int block = list_nth_int(reader->partition->blocks, reader->block++);
	MemoryContext caller;

	if (FileRead(spill->file, data, spill->block_size, (off_t) block * spill->block_size,
				 WAIT_EVENT_BUFFILE_READ) != spill->block_size)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not read file \"%s\": %m", FilePathName(spill->file))));
	pgBufferUsage.temp_blks_read += spill->block_size / BLCKSZ;
	caller = MemoryContextSwitchTo(spill->memory);
	if (!reader->keeps)
		spill->free_blocks = lappend_int(spill->free_blocks, block);
	MemoryContextSwitchTo(caller);
}

static SpillPage *
read_page(Spill *spill, SpillReader *reader)
{
	SpillPage *page = new_page(spill, 0);
	size_t size;

	read_block(spill, reader, (char *) page);
	size = page_bytes(spill, page->used);
	if (size > spill->block_size)
		page = repalloc_huge(page, size);
	spill->held += size - spill->block_size;
	for (size_t at = spill->block_size; at < size; at += spill->block_size)
		read_block(spill, reader, (char *) page + at);
	return page;
}

bool
spill_read(Spill *spill, SpillReader *reader, Bytes *entries)
{
	SpillPage *page = reader->next;

	CHECK_FOR_INTERRUPTS();
	if (reader->done != NULL)
		free_page(spill, reader->done);
	reader->done = NULL;
	if (reader->block < list_length(reader->partition->blocks))
		reader->done = page = read_page(spill, reader);
	else if (page == NULL)
		return false;
	else
	{
		reader->next = page->next;
		reader->done = reader->keeps ? NULL : page;
	}
	*entries = (Bytes) {page->data, page->used};
	return true;
}
