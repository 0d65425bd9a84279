#include "tools/cli/base/text.h"

#include <errno.h>
#include <stdlib.h>

static const char utf8_mark[] = "\xEF\xBB\xBF";

static bool starts_with(const void *bytes, size_t size, const char *start)
{
    return size >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

static bool is_utf16(const void *bytes, size_t size)
{
    return starts_with(bytes, size, "\xFF\xFE") || starts_with(bytes, size, "\xFE\xFF");
}

bool has_byte_order_mark(const void *bytes, size_t size)
{
    return is_utf16(bytes, size) || starts_with(bytes, size, utf8_mark);
}

bool text_decode(text_decoder *decoder, const void *bytes, size_t size, bool last, buffer *text)
{
    buffer_add(&decoder->waiting, bytes, size);
    char *from = decoder->waiting.data;
    size_t left = decoder->waiting.size;
    if (left == 0 || (!decoder->started && left < strlen(utf8_mark) && !last))
        return true;

    if (!decoder->started && is_utf16(from, left)) {
        decoder->converter = iconv_open("UTF-8", "UTF-16");
        if (decoder->converter == (iconv_t)-1)
            return false;
        decoder->converts = true;
    } else if (!decoder->started && starts_with(from, left, utf8_mark)) {
        from += strlen(utf8_mark);
        left -= strlen(utf8_mark);
    }
    decoder->started = true;

    if (decoder->converts) {
        size_t room = 2 * left;
        char *to = buffer_room(text, room);
        if (iconv(decoder->converter, &from, &left, &to, &room) == (size_t)-1 &&
            (errno != EINVAL || last))
            return false;
        text->size = (size_t)(to - (char *)text->data);
        memmove(decoder->waiting.data, from, left);
        decoder->waiting.size = left;
    } else {
        buffer_add(text, from, left);
        decoder->waiting.size = 0;
    }
    return true;
}

void text_decoder_free(text_decoder *decoder)
{
    if (decoder->converts)
        iconv_close(decoder->converter);
    free(decoder->waiting.data);
}
