/* Eight quaternions as matrices, for bounds that never reach an answer. Kernels only. */
#ifndef LIB_SHAPE_ROTATION_ROWS_H
#define LIB_SHAPE_ROTATION_ROWS_H

#include "index/lanes.h"

STILL_INLINE void rotation_rows(const lanes q[4], lanes3 rows[3])
{
    lanes x = lanes_add(q[0], q[0]), y = lanes_add(q[1], q[1]), z = lanes_add(q[2], q[2]);
    lanes xw = lanes_mul(x, q[3]), yw = lanes_mul(y, q[3]), zw = lanes_mul(z, q[3]);
    lanes xx = lanes_mul(x, q[0]), yy = lanes_mul(y, q[1]), zz = lanes_mul(z, q[2]);
    lanes one = lanes_splat(1);
    rows[0] = (lanes3){lanes_sub(one, lanes_add(yy, zz)), lanes_loose_mul_sub(x, q[1], zw),
                       lanes_loose_mul_add(x, q[2], yw)};
    rows[1] = (lanes3){lanes_loose_mul_add(x, q[1], zw), lanes_sub(one, lanes_add(xx, zz)),
                       lanes_loose_mul_sub(y, q[2], xw)};
    rows[2] = (lanes3){lanes_loose_mul_sub(x, q[2], yw), lanes_loose_mul_add(y, q[2], xw),
                       lanes_sub(one, lanes_add(xx, yy))};
}

#endif
