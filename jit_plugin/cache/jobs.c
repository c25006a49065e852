/*
 * Starting a compile, if the cluster has room for it, and learning how it ended.
 *
 * The server rations the descriptors that it hands out, and raises an error when a query's share is
 * gone, so none is taken from it.  It keeps ten free for the C library's brief needs, and we use at
 * most four of those, while a job starts.  The supervisor's standard error is a file in memory that
 * we map and then close, so that it can say why it failed even when the disk is full.
 */
#include "jobs.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/ipc.h"
#include "utils/memutils.h"

#include "children.h"
#include "directory.h"
#include "format.h"
#include "jit_plugin/base/library.h"
#include "jit_plugin/base/settings.h"
#include "jit_plugin/spec/build_id.h"
#include "meter.h"
#include "processor.h"

/* The supervisor's standard error starts with a meter, for when the cluster has none. */
#define REPORT_SIZE (sizeof(Meter) + MESSAGE_SIZE)

struct Job
{
	Child supervisor;
	dlist_node link; /* in "unsettled", while "mapped" is not NULL */
	char *mapped;	 /* the supervisor's standard error */
	bool abandoned;
	char message[MESSAGE_SIZE]; /* what that held in the end */
};

static dlist_head unsettled = DLIST_STATIC_INIT(unsettled);

/* One that cannot be examined is taken to be running, or its files would be removed under it. */
static bool
job_is_running(int directory, const char *file_name, char **cause)
{
	char job[NAME_LENGTH + sizeof(".job")];
	int file;
	bool locked;

	snprintf(job, sizeof(job), "%.*s.job", NAME_LENGTH, file_name);
	file = openat(directory, job, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (file < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
	{
		*cause = psprintf("could not read from directory \"" JOBS_DIRECTORY "\": %m");
		return true;
	}
	if (file < 0)
		return false;
	locked = flock(file, LOCK_SH | LOCK_NB) != 0;
	close(file);
	return locked;
}

/* Also removes what dead compiles have left.  The caller has locked the directory. */
static bool
may_start(DIR *directory, const char *name, bool replaces, char **cause)
{
	int descriptor = dirfd(directory);
	int compilers = 0;
	struct dirent *entry;

	while (descriptor >= 0 && (entry = readdir(directory)) != NULL)
	{
		if (strlen(entry->d_name) <= NAME_LENGTH)
			continue;
		if (!job_is_running(descriptor, entry->d_name, cause))
			unlinkat(descriptor, entry->d_name, 0);
		else if (*cause != NULL || strncmp(entry->d_name, name, NAME_LENGTH) == 0)
			return false;
		else if (strcmp(entry->d_name + NAME_LENGTH, ".job") == 0)
			compilers++;
	}
	/*
	 * One place is kept for kernels that have no code.  Another backend's compile may have ended
	 * since the caller looked.
	 */
	return compilers + (replaces && settings.max_compilers > 1) < settings.max_compilers &&
		   (replaces || access(psprintf(CACHE_DIRECTORY "/%s.so", name), F_OK) != 0) &&
		   access(psprintf(CACHE_DIRECTORY "/%s.failed", name), F_OK) != 0;
}

/* The lock goes to the supervisor with the descriptor, and ends when that process does. */
static int
write_job_file(const char *path, const char *key)
{
	int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
	ssize_t length = (ssize_t) strlen(key);
	int problem;

	if (file < 0)
		return -1;
	errno = ENOSPC; /* what a short write means */
	if (flock(file, LOCK_EX | LOCK_NB) == 0 && pwrite(file, key, length, 0) == length)
		return file;
	problem = errno;
	close(file);
	unlink(path);
	errno = problem;
	return -1;
}

/* Returns an errno, or 0. */
static int
start_supervisor(Job *job, char **arguments, int input, int output)
{
	int messages = memfd_create("specjit", MFD_CLOEXEC);
	char *mapped = MAP_FAILED;
	int problem;

	if (messages < 0)
		return errno;
	if (output < 0)
		output = meter_file() >= 0 ? meter_file() : messages;
	if (ftruncate(messages, REPORT_SIZE) == 0 && lseek(messages, sizeof(Meter), SEEK_SET) > 0)
		mapped = mmap(NULL, REPORT_SIZE, PROT_READ, MAP_SHARED, messages, 0);
	problem = mapped == MAP_FAILED
				  ? errno
				  : child_start(&job->supervisor, arguments, (int[]) {input, output, messages});
	close(messages);
	if (problem == 0)
	{
		job->mapped = mapped;
		dlist_push_tail(&unsettled, &job->link);
	}
	else if (mapped != MAP_FAILED)
		munmap(mapped, REPORT_SIZE);
	return problem;
}

/* Returns a cause, or NULL. */
static char *
launch(Job *job, const char *name, const char *key, const char *stage, int output)
{
	char *arguments[ARGUMENT_COUNT + 1] = {
		library_program("specjit-supervise"),
		[ARGUMENT_COMPILER] = library_program("specjit-compile"),
		[ARGUMENT_NAME] = pstrdup(name),
		[ARGUMENT_STAGE] = pstrdup(stage),
		[ARGUMENT_BUILD] = pstrdup(specjit_build_id),
		[ARGUMENT_CPU] = pstrdup(processor_level()),
		[ARGUMENT_POSTMASTER] = psprintf("%d", IsUnderPostmaster ? PostmasterPid : MyProcPid),
		[ARGUMENT_TIMEOUT_MS] = psprintf("%d", settings.compile_timeout),
		[ARGUMENT_CACHE_KB] = psprintf("%d", settings.cache_size),
	};
	char *path = psprintf(JOBS_DIRECTORY "/%s.job", name);
	int file = write_job_file(path, key);
	int problem;

	if (file < 0)
		return psprintf("could not write to directory \"" JOBS_DIRECTORY "\": %m");
	problem = start_supervisor(job, arguments, file, output);
	close(file);
	if (problem == 0)
		return NULL;
	unlink(path);
	return psprintf("could not run \"%s\": %s", arguments[0], strerror(problem));
}

/* A zombie that was killed by a signal must not be left for a postmaster that is PID 1. */
static void
reap_at_exit(int code, Datum argument)
{
	jobs_reap();
}

static Job *
new_job(void)
{
	static bool exit_hook_set;

	if (!exit_hook_set)
		on_proc_exit(reap_at_exit, 0);
	exit_hook_set = true;
	return MemoryContextAllocZero(TopMemoryContext, sizeof(Job));
}

static Job *
start_in(DIR *directory, const char *name, const char *key, const char *stage, bool replaces,
		 int output, char **cause)
{
	Job *job;

	if (flock(dirfd(directory), LOCK_EX | LOCK_NB) != 0)
	{
		if (errno != EWOULDBLOCK)
			*cause = psprintf("could not lock directory \"" JOBS_DIRECTORY "\": %m");
		return NULL;
	}
	if (!may_start(directory, name, replaces, cause))
		return NULL;
	job = new_job();
	*cause = launch(job, name, key, stage, output);
	if (*cause == NULL)
		return job;
	pfree(job);
	return NULL;
}

Job *
job_start(const char *name, const char *key, const char *stage, bool replaces, int output,
		  char **cause)
{
	Job *volatile job = NULL;
	DIR *directory;

	jobs_reap();
	if (!directory_prepare(cause))
		return NULL;
	directory = opendir(JOBS_DIRECTORY);
	if (directory == NULL)
	{
		*cause = psprintf("could not open directory \"" JOBS_DIRECTORY "\": %m");
		return NULL;
	}
	/* If memory ran out with the lock held, no backend could compile until this one ended. */
	PG_TRY();
	{
		job = start_in(directory, name, key, stage, replaces, output, cause);
	}
	PG_FINALLY();
	{
		/* A supervisor that is starting may yet have a copy of the descriptor. */
		flock(dirfd(directory), LOCK_UN);
		closedir(directory);
	}
	PG_END_TRY();
	return job;
}

bool
job_is_done(Job *job, char **cause)
{
	int status;

	jobs_reap();
	if (job->mapped != NULL)
		return false;
	status = job->supervisor.status;
	*cause = job->message[0] != '\0' ? pstrdup(job->message) : NULL;
	if (status > 0 && (*cause == NULL || WIFSIGNALED(status)))
		*cause = psprintf("the compiler's supervisor failed: %s", wait_result_to_str(status));
	return true;
}

void
job_abandon(Job *job)
{
	job->abandoned = true;
	if (job->mapped == NULL)
		pfree(job);
}

void
jobs_reap(void)
{
	dlist_mutable_iter iter;

	dlist_foreach_modify(iter, &unsettled)
	{
		Job *job = dlist_container(Job, link, iter.cur);

		if (!child_has_ended(&job->supervisor))
			continue;
		if (job->supervisor.status != 0)
			memcpy(job->message, job->mapped + sizeof(Meter), MESSAGE_SIZE - 1);
		meter_add((const Meter *) job->mapped);
		munmap(job->mapped, REPORT_SIZE);
		job->mapped = NULL;
		dlist_delete(&job->link);
		if (job->abandoned)
			pfree(job);
	}
}
