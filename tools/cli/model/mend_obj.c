/* assimp drops an OBJ line that is indented, that follows a comment ending in a backslash, or whose
 * vertex it does not expect (".5", or seven numbers). Every later face then gets the wrong corners.
 * So it is given only the statements that shape or name a surface, each in its plainest form. */
#include "tools/cli/model/formats.h"
#include "tools/cli/table/number.h"

#include <math.h>
#include <stdlib.h>

typedef struct scanner {
    char *at;
    size_t line;
    buffer plain;
} scanner;

static size_t line_end_at(const char *text)
{
    return text[0] == '\r' && text[1] == '\n' ? 2 : text[0] == '\r' || text[0] == '\n';
}

/* The length of the statement's next word, which `at` then starts; 0 at its end or at a comment. */
static size_t find_word(scanner *file)
{
    for (;;) {
        file->at += strspn(file->at, " \t");
        if (*file->at != '\\' || !line_end_at(file->at + 1))
            break;
        file->at += 1 + line_end_at(file->at + 1);
        file->line++;
    }
    return *file->at == '#' ? 0 : strcspn(file->at, " \t\r\n\\");
}

static bool copy_vertex(scanner *file, still_error *error)
{
    buffer_add_text(&file->plain, "v");
    for (int axis = 0; axis < 3; axis++) {
        size_t length = find_word(file);
        if (length == 0)
            return refuse(error, "line %zu: a vertex needs three coordinates", file->line);
        /* A zero after the sign keeps the value, and lets assimp see that ".5" is a number. */
        size_t sign = *file->at == '-' || *file->at == '+';
        char *word = buffer_room(&file->plain, length + 3);
        word[0] = ' ';
        memcpy(word + 1, file->at, sign);
        word[1 + sign] = '0';
        size_t skipped = 1 + sign + (file->at[sign] == '.' || file->at[sign] == ',');
        memcpy(word + skipped, file->at + sign, length - sign);
        word[skipped + length - sign] = '\0';
        char *comma = strchr(word, ',');
        if (comma && comma[1])
            *comma = '.';

        float value;
        if (!parse_float(word + 1, &value) || !isfinite(value))
            return refuse(error, "line %zu: a vertex is NaN, infinite or no number: \"%.*s\"",
                          file->line, length < 40 ? (int)length : 40, file->at);
        file->plain.size += strlen(word);
        file->at += length;
    }
    return true;
}

/* Without the numbers of normals and texture coordinates, which were left out. */
static bool copy_face(scanner *file, still_error *error)
{
    buffer_add_text(&file->plain, "f");
    size_t corners = 0;
    for (size_t length; (length = find_word(file)) > 0; file->at += length, corners++) {
        size_t digits = strspn(file->at, "+-0123456789");
        if (digits == 0 || digits > 10 || (digits < length && file->at[digits] != '/'))
            return refuse(error, "line %zu: \"%.*s\" is not the number of a vertex", file->line,
                          length < 40 ? (int)length : 40, file->at);
        buffer_add_text(&file->plain, " ");
        buffer_add(&file->plain, file->at, digits);
    }
    return corners > 0 || refuse(error, "line %zu: a face has no corners", file->line);
}

static void copy_name(scanner *file)
{
    size_t length = strcspn(file->at, "\r\n");
    while (length > 0 && strchr(" \t\\", file->at[length - 1]))
        length--;
    /* assimp ends an object's name at the first space, but keeps the whole of a group's. */
    buffer_add_text(&file->plain, length > 0 ? "g" : "#");
    buffer_add(&file->plain, file->at, length);
}

static bool copy_statement(scanner *file, still_error *error)
{
    char keyword = find_word(file) == 1 ? *file->at++ : '\0';
    if (keyword == 'v')
        return copy_vertex(file, error);
    if (keyword == 'f')
        return copy_face(file, error);
    if (keyword == 'o' || keyword == 'g')
        copy_name(file);
    return true;
}

bool mend_obj(buffer *file, still_error *error)
{
    if (strlen(file->data) < file->size)
        return refuse(error, "it holds a zero byte, so it is not the text of an OBJ model");
    for (char *at = file->data; (at = strstr(at, "\xC2\xA0"));)
        at[0] = at[1] = ' '; /* non-breaking spaces, from a web page */

    scanner text = {.at = file->data, .line = 1};
    buffer_add_text(&text.plain, "# assimp refuses a very short file.\n");
    bool worked = true;
    for (; *text.at && worked; text.line++) {
        worked = copy_statement(&text, error);
        buffer_add_text(&text.plain, "\n");
        text.at += strcspn(text.at, "\r\n");
        text.at += line_end_at(text.at);
    }
    free(file->data);
    *file = text.plain;
    return worked;
}
