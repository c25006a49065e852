/* Writing to the cache.  A file gets its name only when it is whole, and is never changed after. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "supervisor.h"

typedef struct CachedFile
{
	char name[NAME_LENGTH + sizeof(".failed")];
	long long size;
	struct timespec used;
} CachedFile;

static bool
write_whole(int file, const char *data, size_t length)
{
	while (length > 0)
	{
		ssize_t written = write(file, data, length);

		if (written < 0)
			return false;
		data += written;
		length -= written;
	}
	return true;
}

static bool
append_trailer(int file, bool is_quick)
{
	struct stat object;
	struct stat key;
	EntryTrailer trailer;
	size_t length;
	char *entry;
	bool written = false;

	if (fstat(file, &object) != 0 || fstat(STDIN_FILENO, &key) != 0)
		return false;
	length = object.st_size + key.st_size;
	entry = malloc(length + sizeof(trailer));
	if (entry != NULL && read(file, entry, object.st_size) == object.st_size &&
		pread(STDIN_FILENO, entry + object.st_size, key.st_size, 0) == key.st_size)
	{
		trailer.key_length = key.st_size;
		trailer.is_quick = is_quick;
		memcpy(entry + length, &trailer, offsetof(EntryTrailer, checksum));
		trailer.checksum = spec_hash(entry, length + offsetof(EntryTrailer, checksum));
		memcpy(entry + length, &trailer, sizeof(trailer));
		written = write_whole(file, entry + object.st_size, key.st_size + sizeof(trailer));
	}
	free(entry);
	return written;
}

/* There is no fsync to wait for: the checksum catches an entry that a power cut has damaged. */
bool
publish_entry(const char *object, const char *name, bool is_quick)
{
	char path[PATH_MAX];
	int file = open(object, O_RDWR | O_NOFOLLOW);

	(void) snprintf(path, sizeof(path), CACHE_DIRECTORY "/%s.so", name);
	if (file < 0 || !append_trailer(file, is_quick) || fchmod(file, S_IRUSR) != 0 ||
		close(file) != 0 || rename(object, path) != 0)
		return fail("could not store a kernel in \"" CACHE_DIRECTORY "\": %m");
	return true;
}

void
publish_failure(const char *name, const char *cause)
{
	char temporary[PATH_MAX];
	char path[PATH_MAX];
	int file;

	(void) snprintf(temporary, sizeof(temporary), JOBS_DIRECTORY "/%s.tmp", name);
	(void) snprintf(path, sizeof(path), CACHE_DIRECTORY "/%s.failed", name);
	file = open(temporary, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
	if (file < 0)
		return;
	if (!write_whole(file, cause, strlen(cause)) || rename(temporary, path) != 0)
		unlink(temporary);
	close(file);
}

static int
compare_use(const void *a, const void *b)
{
	const struct timespec *left = &((const CachedFile *) a)->used;
	const struct timespec *right = &((const CachedFile *) b)->used;

	if (left->tv_sec != right->tv_sec)
		return left->tv_sec < right->tv_sec ? -1 : 1;
	return (left->tv_nsec > right->tv_nsec) - (left->tv_nsec < right->tv_nsec);
}

static bool
is_obsolete(const char *file, const struct stat *status, const char *current_name)
{
	if (strncmp(file, current_name, NAME_PREFIX_LENGTH) != 0 || strlen(file) <= NAME_LENGTH ||
		strlen(file) >= sizeof(((CachedFile *) NULL)->name))
		return true;
	return strcmp(file + NAME_LENGTH, ".so") != 0 && time(NULL) - status->st_mtime > RETRY_SECONDS;
}

/* A backend that is running a kernel has its own copy. */
int
trim_cache(const char *name, long long most_bytes)
{
	DIR *directory = opendir(CACHE_DIRECTORY);
	int descriptor = directory != NULL ? dirfd(directory) : -1;
	CachedFile *files = NULL;
	size_t count = 0;
	long long total = 0;
	int evictions = 0;
	struct dirent *entry;
	struct stat status;

	if (directory == NULL)
		return 0;
	while (descriptor >= 0 && (entry = readdir(directory)) != NULL)
	{
		CachedFile *larger;

		if (fstatat(descriptor, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
			S_ISDIR(status.st_mode))
			continue;
		if (is_obsolete(entry->d_name, &status, name))
		{
			unlinkat(descriptor, entry->d_name, 0);
			continue;
		}
		total += status.st_size;
		if (strncmp(entry->d_name, name, NAME_LENGTH) == 0)
			continue;
		larger = reallocarray(files, count + 1, sizeof(CachedFile));
		if (larger == NULL)
			break;
		files = larger;
		files[count] = (CachedFile) {.size = status.st_size, .used = status.st_mtim};
		memcpy(files[count++].name, entry->d_name, strlen(entry->d_name));
	}
	if (count > 0)
		qsort(files, count, sizeof(CachedFile), compare_use);
	for (size_t i = 0; i < count && total > most_bytes; i++)
	{
		evictions += unlinkat(descriptor, files[i].name, 0) == 0 &&
					 strcmp(files[i].name + NAME_LENGTH, ".so") == 0;
		total -= files[i].size;
	}
	free(files);
	closedir(directory);
	return evictions;
}

/* Others can write here, so no link is followed, and nothing deeper than a cache is entered. */
static void
remove_tree(int parent, const char *name, int levels)
{
	int descriptor;
	DIR *directory;
	struct dirent *entry;

	if (unlinkat(parent, name, 0) == 0 || levels == 0)
		return;
	descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	directory = descriptor >= 0 ? fdopendir(descriptor) : NULL;
	if (directory == NULL)
		return;
	while ((entry = readdir(directory)) != NULL)
	{
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			remove_tree(descriptor, entry->d_name, levels - 1);
	}
	closedir(directory);
	unlinkat(parent, name, AT_REMOVEDIR);
}

void
remove_caches_set_aside(void)
{
	glob_t found;

	if (glob(SET_ASIDE_PREFIX "??????", GLOB_NOSORT, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		remove_tree(AT_FDCWD, found.gl_pathv[i], 2);
	globfree(&found);
}
