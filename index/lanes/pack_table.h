#ifndef INDEX_LANES_PACK_TABLE_H
#define INDEX_LANES_PACK_TABLE_H

#include <stdint.h>

/* Entry m lists the set bits of m, lowest first, one in each byte from the least significant. */
extern const uint64_t still_pack_table[256];

#endif
