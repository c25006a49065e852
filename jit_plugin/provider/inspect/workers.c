/*
 * Each Finding is written as its struct and then those of its texts that are not NULL.  Nothing
 * here raises an error for want of a descriptor, since auto_explain may be watching an ordinary
 * query.
 */
#include "workers.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "access/parallel.h"
#include "storage/fd.h"
#include "storage/proc.h"

/* Tells our file from any other that the leader has since opened under the same number. */
#define SEALS (F_SEAL_SHRINK | F_SEAL_SEAL)

/* A Gather that is rescanned has new workers each time, and all that they write is read at once. */
#define MOST_BYTES (64 * 1024 * 1024)

typedef struct WorkersFile
{
	MemoryContextCallback on_end;
	int descriptor;
} WorkersFile;

static void
warn(void)
{
	ereport(WARNING, (errcode_for_file_access(),
					  errmsg("specjit could not report the share of a parallel worker: %m")));
}

static void
close_file(void *argument)
{
	close(((WorkersFile *) argument)->descriptor);
	ReleaseExternalFD();
}

void
workers_ask(Execution *execution)
{
	EState *estate = execution->estate;
	WorkersFile *file;

	if (!estate->es_plannedstmt->parallelModeNeeded || IsParallelWorker())
		return;
	file = MemoryContextAllocZero(estate->es_query_cxt, sizeof(WorkersFile));
	file->descriptor = memfd_create("specjit findings", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (file->descriptor < 0)
	{
		warn();
		return;
	}
	file->on_end = (MemoryContextCallback) {.func = close_file, .arg = file};
	MemoryContextRegisterResetCallback(estate->es_query_cxt, &file->on_end);
	ReserveExternalFD();
	fcntl(file->descriptor, F_ADD_SEALS, SEALS);
	estate->es_jit_flags |= file->descriptor << WORKERS_FILE_SHIFT;
}

static void
write_finding(StringInfo message, Finding *finding)
{
	finding->worker_rows = finding->rows;
	appendBinaryStringInfo(message, (const char *) finding, sizeof(Finding));
	for (int i = 0; i < FINDING_TEXTS; i++)
	{
		if (finding->texts[i] != NULL)
			appendBinaryStringInfo(message, finding->texts[i], (int) strlen(finding->texts[i]) + 1);
	}
}

/* One write, so that workers' messages are not mixed. */
static bool
append_message(int file, const StringInfoData *message)
{
	int seals = fcntl(file, F_GET_SEALS);

	if (seals < 0 || (seals & SEALS) != SEALS)
		return false;
	errno = EFBIG;
	return lseek(file, 0, SEEK_END) < MOST_BYTES &&
		   write(file, message->data, message->len) == message->len;
}

void
workers_answer(const EState *estate)
{
	const Execution *execution = execution_find(estate);
	char *path = psprintf("/proc/%d/fd/%d", MyProc->lockGroupLeader->pid,
						  estate->es_jit_flags >> WORKERS_FILE_SHIFT);
	StringInfoData message;
	ListCell *cell;
	int file;

	if (execution == NULL)
		return;
	initStringInfo(&message);
	foreach(cell, findings_of(execution))
		write_finding(&message, lfirst(cell));
	file = open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC);
	if (file < 0 || !append_message(file, &message))
		warn();
	if (file >= 0)
		close(file);
}

/* A message that was cut short ends the list. */
static List *
read_findings(int file)
{
	off_t size = Max(lseek(file, 0, SEEK_END), 0);
	char *at = palloc0(size + FINDING_TEXTS);
	const char *end = at + pread(file, at, size, 0);
	List *findings = NIL;

	while (end - at >= (ptrdiff_t) sizeof(Finding))
	{
		Finding *finding = memcpy(palloc(sizeof(Finding)), at, sizeof(Finding));

		at += sizeof(Finding);
		for (int i = 0; i < FINDING_TEXTS; i++)
		{
			if (finding->texts[i] == NULL)
				continue;
			finding->texts[i] = at;
			at += strlen(at) + 1;
		}
		if (at <= end)
			findings = lappend(findings, finding);
	}
	return findings;
}

void
findings_gather(Findings *findings, const Execution *execution, const char *statement)
{
	const EState *estate = execution->estate;

	findings_add(findings, findings_of(execution), statement);
	if (workers_are_asked(estate) && !IsParallelWorker())
		findings_add(findings, read_findings(estate->es_jit_flags >> WORKERS_FILE_SHIFT),
					 statement);
}
