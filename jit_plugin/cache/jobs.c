#include "jobs.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/ilist.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/ipc.h"
#include "utils/memutils.h"

#include "disk.h"
#include "jit_plugin/base/settings.h"
#include "jit_plugin/spec/build_id.h"

struct Job
{
	dlist_node link; /* in "running", while pid is not 0 */
	pid_t pid;
	int pipe; /* the supervisor's standard output, or -1 */
	bool succeeded;
	bool abandoned;
	StringInfoData output;
};

static dlist_head running = DLIST_STATIC_INIT(running);

/* The programs are beside the library.  No setting can name another path. */
static char *
program_path(const char *program)
{
	char directory[MAXPGPATH];
	Dl_info library;

	dladdr(&running, &library);
	strlcpy(directory, library.dli_fname, sizeof(directory));
	get_parent_directory(directory);
	return psprintf("%s/%s", directory, program);
}

static bool
job_file_is_locked(int directory, const char *file_name)
{
	char job[NAME_LENGTH + sizeof(".job")];
	int file;
	bool locked;

	snprintf(job, sizeof(job), "%.*s.job", NAME_LENGTH, file_name);
	file = openat(directory, job, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	if (file < 0)
		return false;
	locked = flock(file, LOCK_SH | LOCK_NB) != 0;
	close(file);
	return locked;
}

/* Also removes what dead compiles have left.  The caller has locked the directory. */
static bool
may_start(DIR *directory, const char *name)
{
	int descriptor = dirfd(directory);
	int compilers = 0;
	struct dirent *entry;

	while (descriptor >= 0 && (entry = readdir(directory)) != NULL)
	{
		if (strlen(entry->d_name) <= NAME_LENGTH)
			continue;
		if (!job_file_is_locked(descriptor, entry->d_name))
			unlinkat(descriptor, entry->d_name, 0);
		else if (strncmp(entry->d_name, name, NAME_LENGTH) == 0)
			return false;
		else if (strcmp(entry->d_name + NAME_LENGTH, ".job") == 0)
			compilers++;
	}
	/* Another backend's compile may have ended since the caller looked. */
	return compilers < settings.max_compilers &&
		   access(psprintf(CACHE_DIRECTORY "/%s.so", name), F_OK) != 0 &&
		   access(psprintf(CACHE_DIRECTORY "/%s.failed", name), F_OK) != 0;
}

/* The lock goes to the supervisor with the descriptor, and ends when that process does. */
static int
write_job_file(const char *path, const char *key)
{
	int file = BasicOpenFilePerm(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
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

/* Stays in the backend's process group, so that shutdown reaches it.  Returns an errno, or 0. */
static int
spawn(char **arguments, int input, int output, pid_t *pid)
{
	char *environment[] = {NULL};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t all;
	int problem;

	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &all);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	problem = posix_spawn(pid, arguments[0], &actions, &attributes, arguments, environment);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return problem;
}

static void
close_pipe(Job *job)
{
	if (job->pipe < 0)
		return;
	close(job->pipe);
	ReleaseExternalFD();
	job->pipe = -1;
}

static void
free_job(Job *job)
{
	close_pipe(job);
	pfree(job->output.data);
	pfree(job);
}

/* Returns a cause, or NULL. */
static char *
launch(Job *job, const char *name, const char *key, const char *stage)
{
	char *arguments[ARGUMENT_COUNT + 1] = {
		program_path("specjit-supervise"),
		[ARGUMENT_COMPILER] = program_path("specjit-compile"),
		[ARGUMENT_NAME] = pstrdup(name),
		[ARGUMENT_STAGE] = pstrdup(stage),
		[ARGUMENT_BUILD] = pstrdup(specjit_build_id),
		[ARGUMENT_CPU] = pstrdup(disk_cpu()),
		[ARGUMENT_POSTMASTER] = psprintf("%d", IsUnderPostmaster ? PostmasterPid : MyProcPid),
		[ARGUMENT_TIMEOUT_MS] = psprintf("%d", settings.compile_timeout),
		[ARGUMENT_CACHE_KB] = psprintf("%d", settings.cache_size),
	};
	char *path = psprintf(JOBS_DIRECTORY "/%s.job", name);
	int file = write_job_file(path, key);
	int ends[2];
	int problem;

	if (file < 0)
		return psprintf("could not write to directory \"" JOBS_DIRECTORY "\": %m");
	if (pipe2(ends, O_CLOEXEC) != 0)
		problem = errno;
	else
	{
		ReserveExternalFD();
		job->pipe = ends[0];
		fcntl(job->pipe, F_SETFL, O_NONBLOCK);
		problem = spawn(arguments, file, ends[1], &job->pid);
		close(ends[1]);
	}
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
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);
	Job *job = palloc0(sizeof(Job));

	job->pipe = -1;
	initStringInfo(&job->output);
	MemoryContextSwitchTo(caller);
	if (!exit_hook_set)
		on_proc_exit(reap_at_exit, 0);
	exit_hook_set = true;
	return job;
}

Job *
job_start(const char *name, const char *key, const char *stage, char **cause)
{
	Job *job = NULL;
	DIR *directory;

	*cause = disk_prepare();
	if (*cause != NULL)
		return NULL;
	directory = AllocateDir(JOBS_DIRECTORY);
	if (directory == NULL)
	{
		*cause = psprintf("could not open directory \"" JOBS_DIRECTORY "\": %m");
		return NULL;
	}
	if (flock(dirfd(directory), LOCK_EX | LOCK_NB) != 0)
	{
		if (errno != EWOULDBLOCK)
			*cause = psprintf("could not lock directory \"" JOBS_DIRECTORY "\": %m");
	}
	else if (may_start(directory, name))
	{
		job = new_job();
		*cause = launch(job, name, key, stage);
		if (*cause == NULL)
			dlist_push_tail(&running, &job->link);
		else
		{
			free_job(job);
			job = NULL;
		}
	}
	FreeDir(directory);
	return job;
}

static void
read_output(Job *job)
{
	char buffer[4096];
	ssize_t length;

	while (job->pipe >= 0 && (length = read(job->pipe, buffer, sizeof(buffer))) > 0)
		appendBinaryStringInfo(&job->output, buffer, (int) length);
}

/* By its own number: waiting for any child would steal COPY PROGRAM's. */
static void
reap(Job *job)
{
	int status = 0;
	pid_t ended = waitpid(job->pid, &status, WNOHANG);

	read_output(job);
	if (ended == 0)
		return;
	dlist_delete(&job->link);
	job->pid = 0;
	close_pipe(job);
	job->succeeded = ended > 0 && status == 0;
	if (job->abandoned)
		free_job(job);
	else if (!job->succeeded && (job->output.len == 0 || WIFSIGNALED(status)))
	{
		resetStringInfo(&job->output);
		appendStringInfo(&job->output, "the compiler's supervisor failed: %s",
						 wait_result_to_str(status));
	}
}

bool
job_is_done(Job *job, bool *succeeded, StringInfo *output)
{
	if (job->pid != 0)
		reap(job);
	*succeeded = job->succeeded;
	*output = &job->output;
	return job->pid == 0;
}

void
job_abandon(Job *job)
{
	close_pipe(job);
	job->abandoned = true;
	if (job->pid == 0)
		free_job(job);
}

void
jobs_reap(void)
{
	dlist_mutable_iter iter;

	dlist_foreach_modify(iter, &running)
	{
		reap(dlist_container(Job, link, iter.cur));
	}
}
