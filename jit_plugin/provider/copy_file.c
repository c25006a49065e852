#include "copy_file.h"

#include <sys/stat.h>

#include "commands/progress.h"
#include "pgstat.h"
#include "storage/fd.h"

#include "jit_plugin/compat/client.h"

#define MESSAGE_START 'H'
#define MESSAGE_DATA 'd'
#define MESSAGE_END 'c'

static const char *file_path;
static FILE *file;
static const PQcommMethods *client;
static PQcommMethods redirected;

/* The mode and the messages are those of the server's own COPY. */
static void
open_file(void)
{
	static char buffer[64 * 1024];
	mode_t mask = umask(S_IWGRP | S_IWOTH);
	int problem;

	PG_TRY();
	{
		file = AllocateFile(file_path, PG_BINARY_W);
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
				 errmsg("could not open file \"%s\" for writing: %m", file_path),
				 problem == ENOENT || problem == EACCES
					 ? errhint("COPY TO instructs the PostgreSQL server process to write a file. "
							   "You may want a client-side facility such as psql's \\copy.")
					 : 0));
	(void) setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	pgstat_progress_update_param(PROGRESS_COPY_TYPE, PROGRESS_COPY_TYPE_FILE);
}

static void
close_file(void)
{
	FILE *closing = file;

	file = NULL;
	if (FreeFile(closing) != 0)
		ereport(ERROR,
				(errcode_for_file_access(), errmsg("could not close file \"%s\": %m", file_path)));
}

void
copy_send_row(const char *data, size_t length)
{
	if (file == NULL)
		pq_putmessage(MESSAGE_DATA, data, length);
	else if (fwrite_unlocked(data, length, 1, file) != 1)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not write to COPY file: %m")));
}

static int
put_message(char type, const char *data, size_t length)
{
	if (type == MESSAGE_START)
		open_file();
	else if (type == MESSAGE_DATA)
		copy_send_row(data, length);
	else if (type == MESSAGE_END)
		close_file();
	else
		return client->putmessage(type, data, length);
	return 0;
}

void
copy_file_begin(const char *path)
{
	file_path = path;
	client = PqCommMethods;
	redirected = *client;
	redirected.putmessage = put_message;
	PqCommMethods = &redirected;
}

void
copy_file_end(void)
{
	PqCommMethods = client;
	if (file != NULL)
		FreeFile(file);
	file = NULL;
}
