/*
 * The client's and the file's ends of a COPY TO, and its progress report.  Rows for a file are
 * written in batches, to save system calls.  What has been batched is still written if the command
 * fails, as the server's rows would have been.
 */
#include "copy_stream.h"

#include <sys/stat.h>

#include "commands/progress.h"
#include "libpq/pqformat.h"
#include "pgstat.h"
#include "storage/fd.h"

#include "ir_templates/server/client.h"

#define MESSAGE_START 'H'
#define MESSAGE_DATA 'd'
#define MESSAGE_END 'c'

/* The C library would make a system call for every 4 kB. */
#define BATCH_SIZE (64 * 1024)

static FILE *
open_file(const char *path)
{
	mode_t mask = umask(S_IWGRP | S_IWOTH);
	FILE *volatile file = NULL;
	int problem;

	PG_TRY();
	{
		file = AllocateFile(path, PG_BINARY_W);
	}
	PG_FINALLY();
	{
		umask(mask);
	}
	PG_END_TRY();
	problem = errno;
	if (file == NULL)
		ereport(ERROR,
				(errcode_for_file_access(),
				 errmsg("could not open file \"%s\" for writing: %m", path),
				 problem == ENOENT || problem == EACCES
					 ? errhint("COPY TO instructs the PostgreSQL server process to write a file. "
							   "You may want a client-side facility such as psql's \\copy.")
					 : 0));
	return file;
}

static void
tell_client_of_start(int ncolumns, bool binary)
{
	StringInfoData message;

	pq_beginmessage(&message, MESSAGE_START);
	pq_sendbyte(&message, binary);
	pq_sendint16(&message, ncolumns);
	for (int i = 0; i < ncolumns; i++)
		pq_sendint16(&message, binary);
	pq_endmessage(&message);
}

void
copy_stream_open(CopyStream *stream, const char *path, Oid table, int ncolumns, bool binary)
{
	const int columns[] = {PROGRESS_COPY_COMMAND, PROGRESS_COPY_TYPE};
	const int64 values[] = {PROGRESS_COPY_COMMAND_TO,
							path != NULL ? PROGRESS_COPY_TYPE_FILE : PROGRESS_COPY_TYPE_PIPE};

	stream->path = path;
	if (path != NULL)
	{
		initStringInfo(&stream->batch);
		stream->file = open_file(path);
	}
	pgstat_progress_start_command(PROGRESS_COMMAND_COPY, table);
	pgstat_progress_update_multi_param(lengthof(columns), columns, values);
	if (path == NULL)
		tell_client_of_start(ncolumns, binary);
}

static void
write_to_file(CopyStream *stream, const char *data, size_t length)
{
	if (fwrite(data, 1, length, stream->file) != length || ferror(stream->file))
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not write to COPY file: %m")));
}

static void
write_batch(CopyStream *stream)
{
	int length = stream->batch.len;

	stream->batch.len = 0;
	write_to_file(stream, stream->batch.data, length);
}

/* The first rows are not batched, so a file that takes nothing fails at the server's row. */
static void
add_to_file(CopyStream *stream, Bytes data)
{
	if (stream->batch.len + data.length >= BATCH_SIZE)
		write_batch(stream);
	if (stream->bytes < BATCH_SIZE || data.length >= BATCH_SIZE)
		write_to_file(stream, data.data, data.length);
	else
		appendBinaryStringInfoNT(&stream->batch, data.data, (int) data.length);
}

void
copy_stream_write(CopyStream *stream, Bytes data)
{
	if (data.length == 0)
		return;
	if (stream->file != NULL)
		add_to_file(stream, data);
	else
		(void) pq_putmessage(MESSAGE_DATA, data.data, data.length);
	stream->bytes += (int64) data.length;
	pgstat_progress_update_param(PROGRESS_COPY_BYTES_PROCESSED, stream->bytes);
}

void
copy_stream_write_row(CopyStream *stream, Bytes row)
{
	copy_stream_write(stream, row);
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED, ++stream->rows);
}

void
copy_stream_finish(CopyStream *stream)
{
	if (stream->file != NULL)
		write_batch(stream);
	else
		pq_putemptymessage(MESSAGE_END);
}

void
copy_stream_close(CopyStream *stream)
{
	Assert(stream->batch.len == 0);
	if (stream->file != NULL && FreeFile(stream->file) != 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not close file \"%s\": %m", stream->path)));
	pgstat_progress_end_command();
}

void
copy_stream_abandon(CopyStream *stream)
{
	if (stream->batch.len > 0)
		(void) fwrite(stream->batch.data, 1, stream->batch.len, stream->file);
}
