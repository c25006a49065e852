/*
 * Turning rows into the bytes of COPY's text, CSV and binary formats.  A pipeline's kernel takes
 * the rows that it can.  For the others a loop runs the same encoders, so a COPY gains from its
 * first row.
 */
#ifndef SPECJIT_COPY_WRITER_H
#define SPECJIT_COPY_WRITER_H

#include "copy_stream.h"

#include "commands/copy.h"

#include "jit_plugin/pipeline/sinks/encode.h"

typedef struct CopyWriter
{
	Encoding encoding; /* first, so that its output can be cast to the whole */
	CopyStream *stream;
	MemoryContext row_memory;
	uint64 *processed; /* the executor's count of rows, if it would have counted a kernel's */
} CopyWriter;

/*
 * Writes the header, or raises the server's error if a column's type has no such format.  "quoted"
 * is FORCE_QUOTE's list.
 */
extern void copy_writer_begin(CopyWriter *writer, CopyStream *stream, TupleDesc descriptor,
							  List *attnos, const List *quoted, const CopyFormatOptions *options);

extern void copy_writer_row(CopyWriter *writer, TupleTableSlot *slot);
extern void copy_writer_finish(CopyWriter *writer);

#endif
