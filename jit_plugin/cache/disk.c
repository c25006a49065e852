/*
 * The backend's side of the cache on disk.  An entry is read whole and checked, and only that copy
 * is used, so nothing that later happens to the file matters.  Files are opened one at a time and
 * closed at once, without the server's rationed descriptors, for the reason that jobs.c gives.
 */
#include "disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "miscadmin.h"
#include "utils/guc.h"

#include "directory.h"
#include "jit_plugin/spec/build_id.h"
#include "processor.h"

/* Far more than the largest spec compiles to. */
#define MAX_ENTRY_SIZE (16L * 1024 * 1024)

/* An entry's time of modification stands for its last use, and is kept to within this. */
#define TOUCH_SECONDS 60

const char *
disk_key_prefix(void)
{
	static char prefix[128];

	if (prefix[0] == '\0')
		snprintf(prefix, sizeof(prefix), "; specjit %s, server %s, %s\n", specjit_build_id,
				 GetConfigOption("server_version_num", false, false), processor_level());
	return prefix;
}

void
disk_name(const char *key, char *name)
{
	const char *prefix = disk_key_prefix();

	snprintf(name, NAME_LENGTH + 1, "%08x-%016llx", (uint32) spec_hash(prefix, strlen(prefix)).low,
			 (unsigned long long) spec_hash(key, strlen(key)).low);
}

/* As read_file(), but of a file that is open. */
static char *
read_open_file(int file, struct stat *status)
{
	char *data;
	ssize_t length;

	if (fstat(file, status) != 0)
		return NULL;
	errno = 0;
	if (!S_ISREG(status->st_mode) || !file_is_private(status) || status->st_size > MAX_ENTRY_SIZE)
		return NULL;
	data = palloc_extended(status->st_size + 1, MCXT_ALLOC_NO_OOM);
	if (data == NULL)
	{
		errno = ENOMEM;
		return NULL;
	}
	length = read(file, data, status->st_size);
	if (length >= 0)
		errno = 0;
	data[status->st_size] = '\0';
	return length == status->st_size ? data : NULL;
}

/* NULL with errno set, to 0 if the file is there but is not one that we wrote. */
static char *
read_file(const char *path, struct stat *status)
{
	int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char *data;
	int problem;

	if (file < 0)
		return NULL;
	data = read_open_file(file, status);
	problem = errno;
	close(file);
	errno = problem;
	return data;
}

/* False unless the entry is whole. */
static bool
split_entry(char *data, size_t size, DiskEntry *entry)
{
	EntryTrailer trailer;
	SpecHash checksum;

	if (size < sizeof(trailer))
		return false;
	size -= sizeof(trailer);
	memcpy(&trailer, data + size, sizeof(trailer));
	checksum = spec_hash(data, size + offsetof(EntryTrailer, checksum));
	if (memcmp(&checksum, &trailer.checksum, sizeof(checksum)) != 0 || trailer.key_length > size)
		return false;
	data[size] = '\0';
	entry->is_quick = trailer.is_quick != 0;
	entry->object = data;
	entry->object_size = size - trailer.key_length;
	entry->key = data + entry->object_size;
	return true;
}

static char *
entry_path(const char *name)
{
	return psprintf(CACHE_DIRECTORY "/%s.so", name);
}

DiskResult
disk_read(const char *name, DiskEntry *entry, char **cause)
{
	char *path = entry_path(name);
	char *data = read_file(path, &entry->status);

	if (data == NULL && (errno == ENOENT || errno == ENOTDIR))
		return DISK_ABSENT;
	if (data == NULL && errno != 0 && errno != ELOOP)
	{
		*cause = psprintf("could not read from directory \"" CACHE_DIRECTORY "\": %m");
		return DISK_FAULT;
	}
	if (data != NULL && split_entry(data, entry->status.st_size, entry))
		return DISK_FOUND;
	*cause = psprintf("cache entry \"%s\" is truncated, corrupted or not private", path);
	return DISK_DAMAGED;
}

bool
disk_still_has(const char *name, ino_t file, off_t size)
{
	struct stat status;

	return lstat(entry_path(name), &status) == 0 && status.st_ino == file && status.st_size == size;
}

/* The clock may have been put back, and a time far ahead must not count as recent for ever. */
static bool
is_recent(const struct stat *status, int seconds)
{
	time_t now = time(NULL);

	return status->st_mtime > now - seconds && status->st_mtime < now + seconds;
}

DiskResult
disk_fetch(const char *name, const char *key, DiskEntry *entry, char **cause)
{
	DiskResult result = disk_read(name, entry, cause);
	char *untrusted;

	if (result == DISK_ABSENT || result == DISK_FAULT)
		return result;
	if (!directory_is_trusted(&untrusted))
	{
		*cause = untrusted;
		return untrusted != NULL ? DISK_FAULT : DISK_ABSENT;
	}
	if (result == DISK_FOUND && strcmp(entry->key, key) != 0)
	{
		*cause = psprintf("cache entry \"%s\" is of another spec, build, server or processor",
						  entry_path(name));
		result = DISK_DAMAGED;
	}
	if (result == DISK_DAMAGED)
		return unlink(entry_path(name)) == 0 || errno == ENOENT ? DISK_DAMAGED : DISK_FAULT;
	if (!is_recent(&entry->status, TOUCH_SECONDS))
		utimensat(AT_FDCWD, entry_path(name), NULL, 0);
	return DISK_FOUND;
}

char *
disk_failure(const char *name, bool *first)
{
	char failed[MAXPGPATH];
	char logged[MAXPGPATH];
	struct stat status;
	char *cause;

	snprintf(failed, sizeof(failed), CACHE_DIRECTORY "/%s.failed", name);
	snprintf(logged, sizeof(logged), CACHE_DIRECTORY "/%s.logged", name);
	*first = access(failed, F_OK) == 0 && rename(failed, logged) == 0;
	cause = read_file(logged, &status);
	if (cause == NULL && !*first && (cause = read_file(failed, &status)) != NULL)
	{
		/* It cannot be renamed, so neither can it be compiled again here. */
		*first = true;
		return cause;
	}
	return cause != NULL && is_recent(&status, RETRY_SECONDS) ? cause : NULL;
}

static List *
read_names(DIR *directory)
{
	List *files = NIL;
	struct dirent *entry;

	while ((errno = 0, entry = readdir(directory)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		if (entry->d_name[0] != '.' && strcmp(entry->d_name, "jobs") != 0)
			files = lappend(files, pstrdup(entry->d_name));
	}
	if (errno != 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not read directory \"%s\": %m", CACHE_DIRECTORY)));
	return files;
}

static List *
list_files(void)
{
	DIR *directory = opendir(CACHE_DIRECTORY);
	List *volatile files = NIL;

	if (directory == NULL && errno == ENOENT)
		return NIL;
	if (directory == NULL)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not open directory \"%s\": %m", CACHE_DIRECTORY)));
	PG_TRY();
	{
		files = read_names(directory);
	}
	PG_FINALLY();
	{
		closedir(directory);
	}
	PG_END_TRY();
	return files;
}

static bool
is_entry(const char *file)
{
	return strlen(file) > NAME_LENGTH && strcmp(file + NAME_LENGTH, ".so") == 0;
}

List *
disk_list(void)
{
	char ours[NAME_LENGTH + 1];
	List *names = NIL;
	ListCell *cell;

	disk_name("", ours);
	foreach(cell, list_files())
	{
		if (is_entry(lfirst(cell)) && strncmp(lfirst(cell), ours, NAME_PREFIX_LENGTH) == 0)
			names = lappend(names, pnstrdup(lfirst(cell), NAME_LENGTH));
	}
	return names;
}

int64
disk_clear(void)
{
	int64 entries = 0;
	ListCell *cell;

	foreach(cell, list_files())
	{
		char *path = psprintf(CACHE_DIRECTORY "/%s", (char *) lfirst(cell));

		CHECK_FOR_INTERRUPTS();
		if (unlink(path) == 0)
			entries += is_entry(lfirst(cell));
		else if (errno != ENOENT)
			ereport(ERROR,
					(errcode_for_file_access(), errmsg("could not remove file \"%s\": %m", path)));
	}
	return entries;
}
