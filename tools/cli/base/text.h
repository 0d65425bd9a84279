/* Text files as UTF-8, whatever their byte-order mark. */
#ifndef TOOLS_CLI_BASE_TEXT_H
#define TOOLS_CLI_BASE_TEXT_H

#include "tools/cli/base/buffer.h"

#include <iconv.h>

/* Starts as {0}. */
typedef struct text_decoder {
    bool started, converts;
    iconv_t converter;
    buffer waiting; /* too little to show a mark, or a character that is cut in two */
} text_decoder;

bool has_byte_order_mark(const void *bytes, size_t size);

/* Adds the next piece of a file to `text`, without the mark. False for broken UTF-16. */
bool text_decode(text_decoder *decoder, const void *bytes, size_t size, bool last, buffer *text);

void text_decoder_free(text_decoder *decoder);

#endif
