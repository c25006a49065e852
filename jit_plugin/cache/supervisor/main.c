/*
 * specjit-supervise: runs one compile for a backend, and files the result in the cache.
 *
 * It may outlive the backend.  A postmaster that is PID 1 then inherits it, and restarts the whole
 * cluster if it ends in any way but with status 0 or 1.  So it is kept small and apart from LLVM,
 * and it starts with every signal blocked.
 *
 * Standard input is the job file.  With status 1, standard error has the cause.
 */
#include <dirent.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "supervisor.h"

/* For all but a quick compile, which a query is the slower for until it ends. */
#define NICENESS 10

static char cause[MESSAGE_SIZE];

bool
fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	(void) vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	return false;
}

/* The server's descriptors are not all closed on exec.  closefrom() would need glibc 2.34. */
static bool
close_inherited_files(void)
{
	DIR *directory = opendir("/proc/self/fd");
	struct dirent *entry;

	if (directory == NULL)
		return fail("could not open directory \"/proc/self/fd\": %m");
	while ((entry = readdir(directory)) != NULL)
	{
		int file = (int) strtol(entry->d_name, NULL, 10);

		if (file > STDERR_FILENO && file != dirfd(directory))
			close(file);
	}
	closedir(directory);
	return true;
}

static bool
is_quick(char **argv)
{
	return strcmp(argv[ARGUMENT_STAGE], STAGE_QUICK) == 0;
}

static bool
compile(char **argv, char *output, bool *stopped)
{
	char *arguments[] = {argv[ARGUMENT_COMPILER],
						 "--expect-build",
						 argv[ARGUMENT_BUILD],
						 "--cpu",
						 argv[ARGUMENT_CPU],
						 "--emit",
						 is_quick(argv) ? STAGE_OPTIMISED : argv[ARGUMENT_STAGE],
						 is_quick(argv) ? "--quick=true" : "--quick=false",
						 "-o",
						 output,
						 NULL};

	return run_compiler(arguments, (pid_t) strtol(argv[ARGUMENT_POSTMASTER], NULL, 10),
						strtol(argv[ARGUMENT_TIMEOUT_MS], NULL, 10), stopped);
}

/* Takes the meter from standard output, where the compiler could write over it. */
static Meter *
take_meter(void)
{
	static Meter unseen;
	Meter *meter = &unseen;
	struct stat status;

	if (fstat(STDOUT_FILENO, &status) == 0 && status.st_size >= (off_t) sizeof(Meter))
		meter = mmap(NULL, sizeof(Meter), PROT_READ | PROT_WRITE, MAP_SHARED, STDOUT_FILENO, 0);
	(void) !freopen("/dev/null", "w", stdout);
	return meter != MAP_FAILED ? meter : &unseen;
}

static int64_t
microseconds_used(int who)
{
	struct rusage usage = {0};

	getrusage(who, &usage);
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
		   usage.ru_stime.tv_usec;
}

static bool
compile_into_cache(char **argv)
{
	Meter *meter = take_meter();
	const char *name = argv[ARGUMENT_NAME];
	char object[PATH_MAX];
	bool stopped = false;
	bool published;

	remove_caches_set_aside();
	(void) snprintf(object, sizeof(object), JOBS_DIRECTORY "/%s.tmp", name);
	published = compile(argv, object, &stopped) && publish_entry(object, name, is_quick(argv));
	if (!published)
		unlink(object);
	if (!published && !stopped)
		publish_failure(name, cause);
	/* Only a compiler of this build shows that this build is the current one. */
	if (published)
		__atomic_fetch_add(&meter->evictions,
						   trim_cache(name, strtoll(argv[ARGUMENT_CACHE_KB], NULL, 10) * 1024),
						   __ATOMIC_RELAXED);
	__atomic_fetch_add(&meter->microseconds,
					   microseconds_used(RUSAGE_SELF) + microseconds_used(RUSAGE_CHILDREN),
					   __ATOMIC_RELAXED);
	return published;
}

int
main(int argc, char **argv)
{
	char job[PATH_MAX];
	bool stopped;
	bool succeeded;

	if (argc != ARGUMENT_COUNT)
	{
		(void) fputs("specjit-supervise is run only by the specjit library of the same build",
					 stderr);
		return 1;
	}
	umask(S_IRWXG | S_IRWXO);
	if (!is_quick(argv))
		setpriority(PRIO_PROCESS, 0, NICENESS);

	if (!close_inherited_files())
		succeeded = false;
	else if (is_quick(argv) || strcmp(argv[ARGUMENT_STAGE], STAGE_OPTIMISED) == 0)
		succeeded = compile_into_cache(argv);
	else
		succeeded = compile(argv, "-", &stopped);

	(void) snprintf(job, sizeof(job), JOBS_DIRECTORY "/%s.job", argv[ARGUMENT_NAME]);
	unlink(job);
	if (!succeeded)
		(void) fputs(cause, stderr);
	return succeeded ? 0 : 1;
}
