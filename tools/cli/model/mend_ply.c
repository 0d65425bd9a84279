/* assimp never returns from a PLY header that has no end, and makes up the data that a short file
 * lacks. So the file is measured against its header first. */
#include "tools/cli/model/formats.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct property {
    size_t length_size; /* of the number that starts a list; 0 if it is no list */
    size_t size;
} property;

typedef struct body {
    const char *at, *end;
    bool ascii, big_endian;
} body;

static size_t size_of_type(const char *name)
{
    static const struct {
        const char *names;
        size_t size;
    } types[] = {
        {" char uchar int8 uint8 ", 1},
        {" short ushort int16 uint16 ", 2},
        {" int uint int32 uint32 float float32 ", 4},
        {" double float64 ", 8},
    };
    char spaced[64];
    snprintf(spaced, sizeof spaced, " %s ", name);
    for (size_t i = 0; i < LENGTH_OF(types); i++) {
        if (strstr(types[i].names, spaced))
            return types[i].size;
    }
    return 0;
}

/* Steps over one value, and gives it if it is a count. */
static bool take_value(body *data, size_t size, uint64_t *count)
{
    *count = 0;
    if (data->ascii) {
        data->at += strspn(data->at, " \t\r\n");
        size = strspn(data->at, "0123456789+-.,eEnNaAiIfF");
        for (const char *digit = data->at; *digit >= '0' && *digit <= '9'; digit++)
            *count = *count * 10 + (uint64_t)(*digit - '0');
        data->at += size;
        return size > 0 && strchr(" \t\r\n", *data->at);
    }
    if ((size_t)(data->end - data->at) < size)
        return false;
    for (size_t i = 0; i < size; i++)
        *count = *count << 8 | (unsigned char)data->at[data->big_endian ? i : size - 1 - i];
    data->at += size;
    return true;
}

static bool take_item(body *data, const property *properties, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t length = 1, unused;
        if (properties[i].length_size && !take_value(data, properties[i].length_size, &length))
            return false;
        while (length-- > 0) {
            if (!take_value(data, properties[i].size, &unused))
                return false;
        }
    }
    return true;
}

typedef struct element {
    char name[32];
    uint64_t count;
    buffer properties;
} element;

static bool take_element(body *data, const element *items, still_error *error)
{
    size_t property_count = items->properties.size / sizeof(property);
    for (uint64_t i = 0; i < items->count; i++) {
        if (property_count > 0 && take_item(data, items->properties.data, property_count))
            continue;
        return refuse(error, "%s at %s %" PRIu64 " of the %" PRIu64 " that its header states",
                      data->ascii && data->at < data->end ? "it has something other than a number"
                                                          : "it is cut short",
                      items->name, i + 1, items->count);
    }
    return true;
}

/* An element's items are checked when the line after its last property comes. */
static bool take_header_line(const char *line, body *data, element *items, still_error *error)
{
    char words[4][32] = {""};
    sscanf(line, "%31s %31s %31s %31s", words[0], words[1], words[2], words[3]);
    if (strcmp(words[0], "format") == 0) {
        data->ascii = strcmp(words[1], "ascii") == 0;
        data->big_endian = strcmp(words[1], "binary_big_endian") == 0;
    } else if (strcmp(words[0], "property") == 0) {
        bool list = strcmp(words[1], "list") == 0;
        property next = {list ? size_of_type(words[2]) : 0, size_of_type(words[list ? 3 : 1])};
        if (next.size == 0 || (list && next.length_size == 0))
            return refuse(error, "its header has a type that PLY lacks: \"%.60s\"", line);
        buffer_add(&items->properties, &next, sizeof next);
    } else if (strcmp(words[0], "element") == 0 || strcmp(words[0], "end_header") == 0) {
        if (!take_element(data, items, error))
            return false;
        memcpy(items->name, words[1], sizeof items->name);
        items->count = strtoull(words[2], NULL, 10);
        items->properties.size = 0;
    }
    return true;
}

static const char *find_header_end(const char *text)
{
    for (const char *at = text; (at = strstr(at, "end_header")); at++) {
        if (at > text && strchr("\r\n", at[-1]))
            return at + strlen("end_header");
    }
    return NULL;
}

bool mend_ply(buffer *file, still_error *error)
{
    const char *text = file->data, *header_end = find_header_end(text);
    if (!header_end)
        return refuse(error, "it is cut short, or not PLY: no line says \"end_header\"");
    body data = {.at = header_end + strspn(header_end, " \t"), .end = text + file->size};
    data.at += *data.at == '\r';
    data.at += *data.at == '\n';

    /* After a lone LF, assimp takes a first data byte of 10 for a part of the line's end. */
    buffer mended = {0};
    buffer_add(&mended, text, (size_t)(header_end - text));
    buffer_add_text(&mended, "\r\n");
    buffer_add(&mended, data.at, (size_t)(data.end - data.at));

    char *header = allocated(strndup(text, (size_t)(header_end - text))), *rest = header;
    element items = {0};
    bool worked = true;
    while (worked && rest)
        worked = take_header_line(strsep(&rest, "\r\n"), &data, &items, error);
    free(items.properties.data);
    free(header);
    free(file->data);
    *file = mended;
    return worked;
}
