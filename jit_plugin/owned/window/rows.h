/*
 * The rows that a window holds, by their position in its input.  They are kept in blocks, which are
 * freed once no reader can want them.  A block that is filled while work_mem is full goes to a
 * file.
 */
#ifndef SPECJIT_WINDOW_ROWS_H
#define SPECJIT_WINDOW_ROWS_H

#include "jit_plugin/owned/tuples.h"

#include "storage/buffile.h"

/* Tuples fill it from the start, and their offsets from the end. */
typedef struct Block
{
	int64 first; /* the position of its first row */
	int64 count;
	char *data; /* NULL if it is in the file */
	size_t size;
	size_t used;
	int64 file_offset;
} Block;

/* The block that was last read from.  One from the file is copied to the reader's own memory. */
typedef struct Reader
{
	Block block;
	char *memory;
	size_t room;
} Reader;

typedef struct Rows
{
	Block filling;
	MinimalTuple last; /* that was added */
	int64 oldest_end;  /* the position after the oldest full block */
	int64 on_disk;	   /* how many blocks */
	bool has_spilled;

	/* Private. */
	EState *estate;
	MemoryContext memory;
	Block *full; /* from "oldest" up to "nfull" */
	int64 oldest;
	int64 nfull;
	int64 room;
	size_t held;
	BufFile *file;
	int64 file_end;
} Rows;

extern void rows_init(Rows *rows, EState *estate);

/* Says that no row before that position will be read again. */
extern void rows_release(Rows *rows, int64 position);

extern void rows_turn_block(Rows *rows, size_t size);
extern void rows_seek(Rows *rows, Reader *reader, int64 position);

static inline int64
rows_end(const Rows *rows)
{
	return rows->filling.first + rows->filling.count;
}

static inline uint32 *
block_offset(const Block *block, int64 index)
{
	return (uint32 *) (block->data + block->size) - 1 - index;
}

/* Returns the copy. */
static inline MinimalTuple
rows_add(Rows *rows, MinimalTuple tuple)
{
	Block *block = &rows->filling;
	size_t size = MAXALIGN(tuple->t_len);

	if (unlikely(block->used + size + (block->count + 1) * sizeof(uint32) > block->size))
		rows_turn_block(rows, size);
	*block_offset(block, block->count++) = (uint32) block->used;
	rows->last = copy_tuple(block->data + block->used, tuple);
	block->used += size;
	return rows->last;
}

/* The tuple lasts until a row is added or released, or the reader is used again. */
static inline MinimalTuple
rows_at(Rows *rows, Reader *reader, int64 position)
{
	const Block *block = position >= rows->filling.first ? &rows->filling : &reader->block;

	Assert(position < rows_end(rows));
	if (unlikely((uint64) (position - block->first) >= (uint64) block->count))
		rows_seek(rows, reader, position);
	return (MinimalTuple) (block->data + *block_offset(block, position - block->first));
}

#endif
