/*
 * Turning rows into the bytes of COPY's text, CSV and binary formats.  What a function returns is
 * one message of the protocol, or nothing, and lasts until the next call.
 */
#ifndef SPECJIT_COPY_H
#define SPECJIT_COPY_H

#include "execution.h"

#include "commands/copy.h"

#include "ir_templates/values/bytes.h"

typedef struct CopyWriter CopyWriter;

/* Raises the server's error if a column's type has no such format.  "quoted" is FORCE_QUOTE's list.
 */
extern CopyWriter *copy_writer_create(TupleDesc descriptor, List *attnos, const List *quoted,
									  const CopyFormatOptions *options);

/*
 * One of these comes before the first row, and says where the rows come from: the top node of a
 * plan, or the caller's own scan of a table into that slot.  The executor state must outlast the
 * last row.
 */
extern void copy_writer_attach(CopyWriter *writer, PlanState *node);
extern void copy_writer_attach_to_table(CopyWriter *writer, EState *estate, Relation table,
										TupleTableSlot *slot);

extern Bytes copy_writer_header(CopyWriter *writer, TupleDesc descriptor);
extern Bytes copy_writer_row(CopyWriter *writer, TupleTableSlot *slot);
extern Bytes copy_writer_trailer(CopyWriter *writer);

#endif
