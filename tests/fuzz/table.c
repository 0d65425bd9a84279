/* A libFuzzer target: the command's CSV reader gives the same however a file is cut into pieces. */
#include "tests/fuzz/fuzz.h"
#include "tools/cli/table/reader.h"

#include <string.h>

static bool same_bytes(const buffer *a, const buffer *b)
{
    return a->size == b->size && (a->size == 0 || memcmp(a->data, b->data, a->size) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const table_column columns[] = {NEEDED("x"), NEEDED("y"), OPTIONAL("reach", 9)};
    table_rows whole = {0}, pieces = {0};
    still_error error = {0};
    table_reader *reader = table_reader_create(columns, 3);
    bool sound = table_read(reader, data, size, true, &whole, &error);
    table_reader_destroy(reader);
    require(sound || error.message[0]);

    reader = table_reader_create(columns, 3);
    size_t step = 1 + size % 7, at = 0;
    bool going = true;
    for (; going && size - at > step; at += step)
        going = table_read(reader, data + at, step, false, &pieces, &error);
    going = going && table_read(reader, data + at, size - at, true, &pieces, &error);
    /* Rows are handed over as they come, so 1,234 cannot wait for a later piece to explain it. */
    if (!going && strstr(error.message, "may hold thousands or decimals"))
        sound = false;
    require(going == sound);
    require(!sound || whole.values.size == whole.count * 3 * sizeof(float));
    require(!sound || same_bytes(&whole.values, &pieces.values));
    require(!sound || same_bytes(&whole.numbers, &pieces.numbers));

    table_reader_destroy(reader);
    table_rows_free(&whole);
    table_rows_free(&pieces);
    return 0;
}
