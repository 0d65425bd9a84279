/* Tokens, and which of them a world's rollbacks have abandoned. */
#ifndef LIB_WORLD_TIMELINE_H
#define LIB_WORLD_TIMELINE_H

#include <stillframe/basics.h>

/* Set in a token that is abandoned from the start. */
#define TOKEN_ABANDONED ((uint64_t)1 << 63)

/* Never 0, and greater than every one before it in the process. Any thread. */
uint64_t still_next_token(void);

/* The tokens between a save and a restore. */
typedef struct token_span {
    uint64_t saved, restored;
} token_span;

typedef struct timeline {
    token_span *abandoned; /* rising, and apart */
    size_t count, capacity;
} timeline;

bool still_timeline_abandons(const timeline *line, uint64_t token);

#endif
