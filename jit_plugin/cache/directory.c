/*
 * The cache is code that every backend loads, so nobody else may be able to write to it.  One that
 * others could write to is never trusted again, whatever its mode becomes.  That is routine under
 * Kubernetes, which adds group permissions at each mount, so a directory of our own is moved out of
 * the way and a new one is made.  The supervisor removes the old one, where no query waits for it.
 */
#include "directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "format.h"
#include "jit_plugin/base/failures.h"

typedef enum Privacy
{
	PRIVATE,
	EXPOSED, /* ours, but others can write to it */
	UNUSABLE
} Privacy;

bool
file_is_private(const struct stat *status)
{
	return status->st_uid == geteuid() && (status->st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

static char *
not_private(const char *path)
{
	return psprintf("\"%s\" is not a directory that only the server's user can write to", path);
}

/* Sets *cause if it is unusable.  A directory that is missing holds nothing to distrust. */
static Privacy
examine(const char *path, char **cause)
{
	struct stat status;

	if (lstat(path, &status) != 0)
	{
		if (errno == ENOENT)
			return PRIVATE;
		*cause = psprintf("could not examine directory \"%s\": %m", path);
	}
	else if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid())
		*cause = not_private(path);
	else
		return file_is_private(&status) ? PRIVATE : EXPOSED;
	return UNUSABLE;
}

/* An entry is written in the directory of jobs, so that has to be private too. */
static Privacy
examine_both(char **cause)
{
	Privacy privacy = examine(CACHE_DIRECTORY, cause);

	return privacy == PRIVATE ? examine(JOBS_DIRECTORY, cause) : privacy;
}

bool
directory_is_trusted(char **cause)
{
	*cause = NULL;
	return examine_both(cause) == PRIVATE;
}

static void
rename_aside(char **cause)
{
	char aside[] = SET_ASIDE_PREFIX "XXXXXX";
	bool made = mkdtemp(aside) != NULL;

	if (made && rename(CACHE_DIRECTORY, aside) == 0)
	{
		report_failure(psprintf(
			"others could write to \"" CACHE_DIRECTORY "\", so it was set aside as \"%s\"", aside));
		return;
	}
	*cause = psprintf("%s, and could not be set aside: %m", not_private(CACHE_DIRECTORY));
	if (made)
		rmdir(aside);
}

/* The lock on the parent keeps a second backend from moving the directory that the first made. */
static bool
set_aside(char **cause)
{
	int parent = open(CACHE_PARENT, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool locked = parent >= 0 && flock(parent, LOCK_EX | LOCK_NB) == 0;

	if (!locked && errno != EWOULDBLOCK)
		*cause = psprintf("could not lock directory \"" CACHE_PARENT "\": %m");
	if (locked && examine_both(cause) == EXPOSED)
		rename_aside(cause);
	if (parent >= 0)
		close(parent);
	return locked && *cause == NULL;
}

static bool
make_directory(const char *path, char **cause)
{
	if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
		*cause = psprintf("could not create directory \"%s\": %m", path);
	else if (examine(path, cause) == EXPOSED)
		*cause = not_private(path);
	return *cause == NULL;
}

bool
directory_prepare(char **cause)
{
	if (!directory_is_trusted(cause) && (*cause != NULL || !set_aside(cause)))
		return false;
	return make_directory(CACHE_DIRECTORY, cause) && make_directory(JOBS_DIRECTORY, cause);
}
