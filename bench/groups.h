/* Each of these lists the cases of one file, whose names start with the group's. */
#ifndef BENCH_GROUPS_H
#define BENCH_GROUPS_H

#endif
