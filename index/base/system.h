/* The library's only calls to the operating system. None of them allocates. */
#ifndef INDEX_BASE_SYSTEM_H
#define INDEX_BASE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A hint on the size of the pages under a block of the C heap. */
void still_system_advise_pages(void *block, size_t size, bool small);

enum {
    NO_FILE = -1
};

typedef enum file_mode {
    FILE_TO_READ,
    FILE_TO_CREATE,
    FILE_TO_REPLACE,
} file_mode;

/* Files have 64-bit offsets on every platform. Each of these returns 0 or an errno value. */
int still_system_open(const char *path, file_mode mode, int *file);
int still_system_measure(int file, bool *regular, uint64_t *size);
int still_system_read(int file, uint64_t offset, void *bytes, size_t size);
int still_system_write(int file, const void *bytes, size_t size);
/* Also moves to the new end. */
int still_system_resize(int file, uint64_t size);
/* Waits until what was written is on the disk. */
int still_system_sync(int file);
int still_system_close(int file);

#endif
