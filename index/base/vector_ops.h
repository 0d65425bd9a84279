/* Vector arithmetic for one precision. vector.h includes this twice, so it has no guard.
 * The order of operations is part of every answer: changing it changes the golden hashes. */

STILL_INLINE REAL SCALAR(min)(REAL a, REAL b)
{
    return a < b ? a : b;
}

STILL_INLINE REAL SCALAR(max)(REAL a, REAL b)
{
    return a > b ? a : b;
}

STILL_INLINE REAL SCALAR(clamp)(REAL value, REAL low, REAL high)
{
    return SCALAR(min)(SCALAR(max)(value, low), high);
}

STILL_INLINE REAL OP(axis)(VECTOR a, int axis)
{
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

STILL_INLINE VECTOR OP(add)(VECTOR a, VECTOR b)
{
    return (VECTOR){a.x + b.x, a.y + b.y, a.z + b.z};
}

STILL_INLINE VECTOR OP(sub)(VECTOR a, VECTOR b)
{
    return (VECTOR){a.x - b.x, a.y - b.y, a.z - b.z};
}

STILL_INLINE VECTOR OP(mul)(VECTOR a, VECTOR b)
{
    return (VECTOR){a.x * b.x, a.y * b.y, a.z * b.z};
}

STILL_INLINE VECTOR OP(div)(VECTOR a, VECTOR b)
{
    return (VECTOR){a.x / b.x, a.y / b.y, a.z / b.z};
}

STILL_INLINE VECTOR OP(scale)(VECTOR a, REAL factor)
{
    return (VECTOR){a.x * factor, a.y * factor, a.z * factor};
}

/* a + b * factor, rounded twice. */
STILL_INLINE VECTOR OP(add_scaled)(VECTOR a, VECTOR b, REAL factor)
{
    return OP(add)(a, OP(scale)(b, factor));
}

STILL_INLINE VECTOR OP(negate)(VECTOR a)
{
    return (VECTOR){-a.x, -a.y, -a.z};
}

STILL_INLINE VECTOR OP(abs)(VECTOR a)
{
    return (VECTOR){ABS(a.x), ABS(a.y), ABS(a.z)};
}

STILL_INLINE VECTOR OP(min)(VECTOR a, VECTOR b)
{
    return (VECTOR){SCALAR(min)(a.x, b.x), SCALAR(min)(a.y, b.y), SCALAR(min)(a.z, b.z)};
}

STILL_INLINE VECTOR OP(max)(VECTOR a, VECTOR b)
{
    return (VECTOR){SCALAR(max)(a.x, b.x), SCALAR(max)(a.y, b.y), SCALAR(max)(a.z, b.z)};
}

/* The largest magnitude among the three. */
STILL_INLINE REAL OP(max_abs)(VECTOR a)
{
    return SCALAR(max)(SCALAR(max)(ABS(a.x), ABS(a.y)), ABS(a.z));
}

/* False for NaN. */
STILL_INLINE bool OP(within)(VECTOR a, REAL limit)
{
    return ABS(a.x) <= limit && ABS(a.y) <= limit && ABS(a.z) <= limit;
}

STILL_INLINE REAL OP(dot)(VECTOR a, VECTOR b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

STILL_INLINE VECTOR OP(cross)(VECTOR a, VECTOR b)
{
    return (VECTOR){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

STILL_INLINE REAL OP(length)(VECTOR a)
{
    return SQRT(OP(dot)(a, a));
}

/* `fallback` when `a` is too short to have a direction. */
STILL_INLINE VECTOR OP(unit_or)(VECTOR a, VECTOR fallback)
{
    REAL squared = OP(dot)(a, a);
    return squared >= SMALLEST_NORMAL ? OP(scale)(a, 1 / SQRT(squared)) : fallback;
}

STILL_INLINE VECTOR OP(rotate)(still_quat rotation, VECTOR a)
{
    VECTOR axis = {rotation.x, rotation.y, rotation.z};
    VECTOR twice = OP(scale)(OP(cross)(axis, a), 2);
    return OP(add)(OP(add_scaled)(a, twice, rotation.w), OP(cross)(axis, twice));
}

STILL_INLINE VECTOR OP(unrotate)(still_quat rotation, VECTOR a)
{
    rotation.w = -rotation.w;
    return OP(rotate)(rotation, a);
}

#undef REAL
#undef VECTOR
#undef SCALAR
#undef OP
#undef ABS
#undef SQRT
#undef SMALLEST_NORMAL
