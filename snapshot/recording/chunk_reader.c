#include "snapshot/recording/chunk_reader.h"

#include "index/base/error.h"
#include "snapshot/recording/file.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    /* Small frames come many to a read, and a scan still skips most of a large one. */
    READ_AHEAD = 8192
};

/* The range must lie within the source. */
static still_status fetch(chunk_reader *reader, uint64_t offset, uint64_t size,
                          const uint8_t **bytes, still_error *error)
{
    buffer *window = &reader->window;
    if (offset < reader->window_offset || offset + size > reader->window_offset + window->size) {
        uint64_t left = reader->source.size - offset;
        uint64_t wanted = size > READ_AHEAD ? size : left < READ_AHEAD ? left : READ_AHEAD;
        window->size = 0;
        if (!buffer_room(window, wanted))
            return still_fail_out_of_memory(error);
        int code =
            reader->source.read(reader->source.context, offset, window->bytes, (size_t)wanted);
        if (code != 0)
            return still_fail_io(error, "read the recording", code);
        window->size = (size_t)wanted;
        reader->window_offset = offset;
    }
    *bytes = window->bytes + (size_t)(offset - reader->window_offset);
    return STILL_OK;
}

still_status still_reader_fail(const chunk_reader *reader, size_t number, const char *fault,
                               still_error *error)
{
    const chunk *bad = &reader->chunks[number];
    char kind[5] = {0};
    for (int i = 0; i < 4; i++) {
        uint8_t letter = (uint8_t)(bad->kind >> 8 * i);
        kind[i] = (char)(letter > ' ' && letter <= '~' ? letter : '?');
    }
    return still_fail(error, STILL_CORRUPT_FILE, "chunk %zu (%s at byte %" PRIu64 ") %s", number,
                      kind, bad->offset, fault);
}

still_status still_reader_check_decoded(const chunk_reader *reader, size_t number,
                                        const cursor *payload, still_error *error)
{
    if (!payload->fault && cursor_left(payload) == 0)
        return STILL_OK;
    return still_reader_fail(reader, number, payload->fault ? payload->fault : "has bytes to spare",
                             error);
}

still_status still_reader_blame(const chunk_reader *reader, size_t number, const still_error *cause,
                                still_error *error)
{
    if (cause->status == STILL_OUT_OF_MEMORY)
        return still_fail_out_of_memory(error);
    char fault[sizeof cause->message + 16];
    (void)snprintf(fault, sizeof fault, "is not valid: %s", cause->message);
    return still_reader_fail(reader, number, fault, error);
}

still_status still_reader_read(chunk_reader *reader, size_t number, cursor *payload,
                               still_error *error)
{
    const chunk *wanted = &reader->chunks[number];
    const uint8_t *bytes = NULL;
    still_status status =
        fetch(reader, wanted->offset, CHUNK_HEADER_SIZE + wanted->size, &bytes, error);
    if (status != STILL_OK)
        return status;

    uint8_t header[CHUNK_HEADER_SIZE];
    still_chunk_encode(wanted, header);
    if (memcmp(bytes, header, sizeof header) != 0)
        return still_reader_fail(reader, number, "has a damaged header", error);
    *payload = (cursor){bytes + sizeof header, bytes + sizeof header + wanted->size, NULL};
    if (still_chunk_checksum(payload->at, cursor_left(payload)) != wanted->checksum)
        return still_reader_fail(reader, number, "is damaged: its checksum does not match", error);
    return STILL_OK;
}

static still_status add_chunk(chunk_reader *reader, const chunk *found, still_error *error)
{
    if (!still_reserve(reader->allocator, &reader->chunks, &reader->capacity, reader->count,
                       reader->count + 1, sizeof(chunk)))
        return still_fail_out_of_memory(error);
    reader->chunks[reader->count++] = *found;
    return STILL_OK;
}

/* There must be room for a header at `offset`. */
static still_status read_header(chunk_reader *reader, uint64_t offset, chunk *found,
                                still_error *error)
{
    const uint8_t *header = NULL;
    still_status status = fetch(reader, offset, CHUNK_HEADER_SIZE, &header, error);
    if (status != STILL_OK)
        return status;
    return still_chunk_decode(header, offset, found) ? STILL_OK : STILL_CORRUPT_FILE;
}

/* ---- By the lists: last chunk first. Their STILL_CORRUPT_FILE needs no message, since it only
 * sends us to the scan. */

static const chunk *earliest_found(const chunk_reader *reader)
{
    return &reader->chunks[reader->count - 1];
}

/* Adds the chunk whose header is at `offset`, if it is of that kind and ends at `end`. */
static still_status add_expected(chunk_reader *reader, uint32_t kind, uint64_t offset, uint64_t end,
                                 still_error *error)
{
    if (offset < PREAMBLE_SIZE || offset > end || end - offset < CHUNK_HEADER_SIZE)
        return STILL_CORRUPT_FILE;
    chunk found;
    still_status status = read_header(reader, offset, &found, error);
    if (status != STILL_OK)
        return status;
    if (found.kind != kind || found.size != end - offset - CHUNK_HEADER_SIZE)
        return STILL_CORRUPT_FILE;
    return add_chunk(reader, &found, error);
}

/* Adds the chunks that the earliest one found lists. */
static still_status add_listed(chunk_reader *reader, still_error *error)
{
    const chunk *list = earliest_found(reader);
    if (list->kind != CHUNK_LIST || list->size == 0 || list->size % CHUNK_HEADER_SIZE != 0)
        return STILL_CORRUPT_FILE;
    cursor headers = {0};
    still_status status = still_reader_read(reader, reader->count - 1, &headers, error);
    while (status == STILL_OK && cursor_left(&headers) > 0) {
        headers.end -= CHUNK_HEADER_SIZE;
        uint64_t end = earliest_found(reader)->offset, room = end - PREAMBLE_SIZE;
        uint64_t size = chunk_claimed_size(headers.end);
        chunk found;
        if (room < CHUNK_HEADER_SIZE || size > room - CHUNK_HEADER_SIZE ||
            !still_chunk_decode(headers.end, end - size - CHUNK_HEADER_SIZE, &found))
            return STILL_CORRUPT_FILE;
        status = add_chunk(reader, &found, error);
    }
    return status;
}

static still_status follow_lists(chunk_reader *reader, still_error *error)
{
    uint64_t size = reader->source.size, mark = size - CHUNK_HEADER_SIZE;
    still_status status = add_expected(reader, CHUNK_END, mark, size, error);
    if (status == STILL_OK)
        status = add_expected(reader, CHUNK_LIST, reader->chunks[0].label[0], mark, error);
    while (status == STILL_OK && earliest_found(reader)->offset > PREAMBLE_SIZE)
        status = add_listed(reader, error);

    for (size_t i = 0; i < reader->count / 2; i++) {
        chunk swapped = reader->chunks[i];
        reader->chunks[i] = reader->chunks[reader->count - 1 - i];
        reader->chunks[reader->count - 1 - i] = swapped;
    }
    return status;
}

/* ---- By a scan of the headers. */

/* STILL_CORRUPT_FILE, with no message, unless every byte from `offset` on is zero. */
static still_status expect_zeros(chunk_reader *reader, uint64_t offset, still_error *error)
{
    static const uint8_t zeros[READ_AHEAD / 8] = {0};
    for (; offset < reader->source.size; offset += sizeof zeros) {
        uint64_t left = reader->source.size - offset;
        size_t size = left < sizeof zeros ? (size_t)left : sizeof zeros;
        const uint8_t *bytes = NULL;
        still_status status = fetch(reader, offset, size, &bytes, error);
        if (status != STILL_OK)
            return status;
        if (memcmp(bytes, zeros, size) != 0)
            return STILL_CORRUPT_FILE;
    }
    return STILL_OK;
}

/* A writer that dies leaves part of a header, or a good header and part of its payload. A machine
 * that loses power may leave zeros. Anything else is damage, and may hide frames. */
static still_status scan_headers(chunk_reader *reader, still_error *error)
{
    still_status status = STILL_OK;
    while (status == STILL_OK && !reader_has_end_mark(reader)) {
        uint64_t offset = reader_end(reader), left = reader->source.size - offset;
        if (left < CHUNK_HEADER_SIZE)
            return STILL_OK;

        chunk found;
        status = read_header(reader, offset, &found, error);
        if (status == STILL_CORRUPT_FILE) {
            status = expect_zeros(reader, offset + CHUNK_CHECKED_SIZE, error);
            if (status == STILL_CORRUPT_FILE)
                still_error_write(error, status,
                                  "chunk %zu (at byte %" PRIu64 ") has a damaged header",
                                  reader->count, offset);
            return status;
        }
        if (status != STILL_OK || found.size > left - CHUNK_HEADER_SIZE)
            return status;
        status = add_chunk(reader, &found, error);
    }

    if (status == STILL_OK)
        status = expect_zeros(reader, reader_end(reader), error);
    if (status == STILL_CORRUPT_FILE)
        return still_reader_fail(reader, reader->count - 1, "ends the recording, but more follows",
                                 error);
    return status;
}

still_status still_reader_find_chunks(chunk_reader *reader, still_error *error)
{
    still_status status = follow_lists(reader, error);
    if (status != STILL_CORRUPT_FILE)
        return status;
    reader->count = 0;
    return scan_headers(reader, error);
}

still_status still_reader_open(chunk_reader *reader, const still_source *source, still_error *error)
{
    reader->source = *source;
    size_t size = source->size < PREAMBLE_SIZE ? (size_t)source->size : PREAMBLE_SIZE;
    const uint8_t *preamble = NULL;
    still_status status = size > 0 ? fetch(reader, 0, size, &preamble, error) : STILL_OK;
    return status != STILL_OK ? status
                              : still_preamble_decode(preamble, size, &reader->version, error);
}

void still_reader_free(chunk_reader *reader)
{
    still_deallocate(reader->allocator, reader->chunks, reader->capacity, sizeof(chunk));
    buffer_free(&reader->window);
}
