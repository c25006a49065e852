/*
 * Where the bytes of a COPY TO go: to the client, in one message for each row, or to a file.  The
 * stream also keeps the command's row in pg_stat_progress_copy.  Messages, errors and the file's
 * mode are those of the server's own COPY.
 */
#ifndef SPECJIT_COPY_STREAM_H
#define SPECJIT_COPY_STREAM_H

#include "postgres.h"

#include "lib/stringinfo.h"

#include "ir_templates/values/bytes.h"

typedef struct CopyStream
{
	const char *path; /* NULL for the client */
	FILE *file;
	StringInfoData batch; /* rows that the file has yet to be given */
	int64 bytes;
	int64 rows;
} CopyStream;

/* The stream must be zeroed.  The caller has checked that the user may write to the path. */
extern void copy_stream_open(CopyStream *stream, const char *path, Oid table, int ncolumns,
							 bool binary);

/* For a header or a trailer, which may be empty. */
extern void copy_stream_write(CopyStream *stream, Bytes data);

extern void copy_stream_write_row(CopyStream *stream, Bytes row);

/* Says that there is no more data.  A query's AFTER triggers come between this and closing. */
extern void copy_stream_finish(CopyStream *stream);

extern void copy_stream_close(CopyStream *stream);

/* After an error, leaves in the file the rows that came before it.  The abort closes the file. */
extern void copy_stream_abandon(CopyStream *stream);

#endif
