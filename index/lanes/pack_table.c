#include "index/lanes/pack_table.h"

/* Each level puts one more bit in front of a finished list of the higher ones. */
#define WITH(bit, rest) ((rest) << 8 | (bit))
#define FROM_0(rest) (rest), WITH(0, rest)
#define FROM_1(rest) FROM_0(rest), FROM_0(WITH(1, rest))
#define FROM_2(rest) FROM_1(rest), FROM_1(WITH(2, rest))
#define FROM_3(rest) FROM_2(rest), FROM_2(WITH(3, rest))
#define FROM_4(rest) FROM_3(rest), FROM_3(WITH(4, rest))
#define FROM_5(rest) FROM_4(rest), FROM_4(WITH(5, rest))
#define FROM_6(rest) FROM_5(rest), FROM_5(WITH(6, rest))
#define FROM_7(rest) FROM_6(rest), FROM_6(WITH(7, rest))

const uint64_t still_pack_table[256] = {FROM_7((uint64_t)0)};
