/* Whole files and folders. Errors name the path, so they are for the terminal and not for
 * anything that is published. */
#ifndef ANEFLEET_COMMON_BASE_FILE_H
#define ANEFLEET_COMMON_BASE_FILE_H

#include <stdio.h>
#include <sys/types.h>

#include "common/base/buf.h"
#include "common/base/vec.h"

enum { PATH_CAPACITY = 4096 };

typedef struct {
    char text[PATH_CAPACITY];
} Path;

/* Formats a path, and fails if it is too long. The arguments may include path->text. */
MUST_CHECK bool path_format(Path *path, Error *err, const char *format, ...) PRINTF_LIKE(3);

/* Copies a path without the slashes at its end, which a shell adds to a folder's name. */
MUST_CHECK bool path_trim(Path *path, const char *text, Error *err);

/* Puts the working folder before a relative path. It follows no link. */
MUST_CHECK bool path_make_absolute(Path *path, Error *err);

/* What follows the last slash. */
const char *path_name(const char *path);

bool file_exists(const char *path);
bool file_is_folder(const char *path);
bool file_is_same(const char *path, const char *other); /* through any links */
bool file_is_in(const char *folder, const char *name);

/* Appends the file to `out`. Fails with `not_found`, `unreadable`, or `too_large` past the
 * buffer's maximum. */
MUST_CHECK bool file_read(const char *path, Buf *out, Error *err);

/* The same for an open file or a pipe, in steps: it stops once `out` has `enough` bytes or more. */
MUST_CHECK bool file_read_more(int fd, const char *name, size_t enough, Buf *out, Error *err);

/* -1, with `not_found` or `unreadable`, if it cannot be opened. */
int file_open_to_read(const char *path, Error *err);

/* file_read, then encoding_normalise: for any text file that a person may have saved. */
MUST_CHECK bool file_read_text(const char *path, Buf *out, Error *err);

/* Creates or overwrites a file that nothing depends on after a crash. Fails with `unwritable`. */
MUST_CHECK bool file_write(const char *path, const void *bytes, size_t size, Error *err);

/* Checks `bytes`, and puts it whole on disk or leaves the old file. Fails with `unwritable`. */
MUST_CHECK bool file_replace(const char *path, const Buf *bytes, mode_t mode, Error *err);

/* Copies a file of any size, as file_write would write it. A failed copy is removed. */
MUST_CHECK bool file_copy(const char *source, const char *copy, Error *err);

/* Writes all the bytes, through short writes and signals. On failure errno says why. */
MUST_CHECK bool file_write_all(int fd, const void *bytes, size_t size);

/* Checks `text`, writes it to the stream and flushes. */
MUST_CHECK bool file_print(FILE *stream, const Buf *text, Error *err);

/* mkdir -p. */
MUST_CHECK bool file_make_folders(const char *path, mode_t mode, Error *err);

/* rm -rf. It follows no link, and a path that is not there is no failure. */
MUST_CHECK bool file_remove_tree(const char *path, Error *err);

/* file_remove_tree, for cleaning up where nothing more could be done about a failure. */
void file_discard_tree(const char *path);

typedef struct {
    bool held;
    int fd;
} FolderLock;

/* Waits for a folder's lock, to read a file there and write it back. It makes no file, and ends
 * with the process. It is not held if the folder is missing or its file system has no locks. */
FolderLock file_lock_folder(const char *folder);
void file_unlock_folder(FolderLock *lock);

typedef VEC(char *) FileNames;

/* The names in a folder, in byte order, without "." and "..". */
MUST_CHECK bool file_list(const char *folder, FileNames *names, Error *err);
MUST_CHECK bool file_names_add(FileNames *names, const char *name, Error *err);
void file_names_free(FileNames *names);

#endif
