#include "snapshot/recording/chunk_writer.h"

#include "index/base/error.h"
#include "snapshot/recording/file.h"

enum {
    /* Bounds the writer's memory, and makes an hour at 60 Hz open in some 200 reads. */
    HEADERS_PER_LIST = 1024
};

static still_status write_or_undo(chunk_writer *writer, const void *bytes, size_t size,
                                  still_error *error)
{
    const still_sink *sink = &writer->sink;
    if (writer->stuck)
        return still_fail(error, STILL_IO_ERROR,
                          "cannot write the recording: an earlier write failed and could not be "
                          "undone");
    int code = sink->write(sink->context, bytes, size);
    if (code != 0) {
        /* Anything written after half a chunk would turn a torn tail into damage. */
        writer->stuck = !sink->truncate || sink->truncate(sink->context, writer->written) != 0;
        return still_fail_io(error, "write the recording", code);
    }
    writer->written += size;
    return STILL_OK;
}

still_status still_writer_start(chunk_writer *writer, still_error *error)
{
    uint8_t preamble[PREAMBLE_SIZE];
    still_preamble_encode(preamble);
    return write_or_undo(writer, preamble, sizeof preamble, error);
}

bool still_writer_begin_chunk(chunk_writer *writer)
{
    static const uint8_t blank_header[CHUNK_HEADER_SIZE] = {0};
    writer->chunk_start = writer->group.size;
    return buffer_add(&writer->group, blank_header, sizeof blank_header);
}

bool still_writer_end_chunk(chunk_writer *writer, uint32_t kind, uint64_t label0, uint64_t label1)
{
    uint8_t *header = writer->group.bytes + writer->chunk_start;
    size_t size = writer->group.size - writer->chunk_start - CHUNK_HEADER_SIZE;
    chunk ended = {
        .offset = writer->written + writer->chunk_start,
        .size = size,
        .label = {label0, label1},
        .checksum = still_chunk_checksum(header + CHUNK_HEADER_SIZE, size),
        .kind = kind,
    };
    still_chunk_encode(&ended, header);
    return buffer_add(&writer->headers, header, CHUNK_HEADER_SIZE);
}

bool still_writer_add_chunk(chunk_writer *writer, const buffer *payload, uint32_t kind,
                            uint64_t label0, uint64_t label1)
{
    return still_writer_begin_chunk(writer) &&
           buffer_add(&writer->group, payload->bytes, payload->size) &&
           still_writer_end_chunk(writer, kind, label0, label1);
}

still_status still_writer_commit(chunk_writer *writer, still_error *error)
{
    still_status status = write_or_undo(writer, writer->group.bytes, writer->group.size, error);
    if (status == STILL_OK)
        writer->committed_headers = writer->headers.size;
    return status;
}

static void drop_group(chunk_writer *writer)
{
    writer->group.size = 0;
    writer->headers.size = writer->committed_headers;
}

static bool add_list(chunk_writer *writer)
{
    return still_writer_add_chunk(writer, &writer->headers, CHUNK_LIST, 0, 0);
}

still_status still_writer_begin_group(chunk_writer *writer, still_error *error)
{
    drop_group(writer);
    if (writer->headers.size / CHUNK_HEADER_SIZE < HEADERS_PER_LIST)
        return STILL_OK;

    still_status status =
        add_list(writer) ? still_writer_commit(writer, error) : still_fail_out_of_memory(error);
    if (status == STILL_OK) {
        /* The next list starts with this one's header, which chains them. */
        memcpy(writer->headers.bytes, writer->group.bytes, CHUNK_HEADER_SIZE);
        writer->committed_headers = CHUNK_HEADER_SIZE;
        drop_group(writer);
    }
    return status;
}

still_status still_writer_finish(chunk_writer *writer, still_error *error)
{
    drop_group(writer);
    if (!add_list(writer) || !still_writer_begin_chunk(writer) ||
        !still_writer_end_chunk(writer, CHUNK_END, writer->written, 0))
        return still_fail_out_of_memory(error);
    return still_writer_commit(writer, error);
}
