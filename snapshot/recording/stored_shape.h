/* Shapes and geometry as a file holds them, where geometry is named by its number. */
#ifndef SNAPSHOT_RECORDING_STORED_SHAPE_H
#define SNAPSHOT_RECORDING_STORED_SHAPE_H

#include "snapshot/recording/bytes.h"

#include <stillframe/mesh.h>

/* It has no padding, so memcmp compares it. */
typedef struct stored_shape {
    uint32_t kind;     /* a still_shape_kind */
    uint32_t geometry; /* 0, or 1 + its place among the file's geometry chunks */
    still_vec3 size;
    still_pose offset;
} stored_shape;

#define LEAST_SHAPE_SIZE (2 + sizeof(still_vec3))
#define MAX_SHAPE_SIZE (1 + MAX_VARINT_SIZE + sizeof(still_vec3) + sizeof(still_pose))

uint8_t *still_put_shape(uint8_t *at, const stored_shape *shape);

/* Geometry past the first `geometry_count` is a fault. */
stored_shape still_take_shape(cursor *in, size_t geometry_count);

static inline stored_shape shape_stored(const still_shape *shape, uint32_t geometry)
{
    return (stored_shape){(uint32_t)shape->kind, geometry, shape->size, shape->offset};
}

static inline still_shape shape_restored(const stored_shape *shape, const still_geometry *geometry)
{
    return (still_shape){(int)shape->kind, shape->size, geometry, shape->offset};
}

typedef struct stored_part {
    stored_shape shape;
    still_pose pose;
} stored_part;

/* In the file's order. */
enum geometry_array {
    ARRAY_POINTS,           /* still_vec3: a hull's corners or a mesh's vertices */
    ARRAY_TRIANGLES,        /* three uint32_t */
    ARRAY_HEIGHTS,          /* float */
    ARRAY_HOLES,            /* uint8_t */
    ARRAY_PARTS,            /* stored_part */
    ARRAY_MATERIALS,        /* still_material */
    ARRAY_MATERIAL_INDICES, /* uint16_t */
    ARRAY_COUNT
};

/* What a geometry is made from. Start from {allocator}, and free it whatever happened. */
typedef struct stored_geometry {
    const still_allocator *allocator;
    uint32_t kind; /* a still_shape_kind */
    struct {
        uint32_t count_x, count_z;
        float spacing_x, spacing_z;
    } grid; /* of a heightfield */
    size_t counts[ARRAY_COUNT];
    void *arrays[ARRAY_COUNT]; /* NULL where the count is 0 */
} stored_geometry;

/* These three return false when out of memory. The first allocates the parts of a compound, but
 * leaves them for the caller to fill, who knows the numbers of their geometry. */
bool still_stored_geometry_copy(stored_geometry *stored, const still_geometry *geometry);
bool still_put_geometry(buffer *out, const stored_geometry *stored);
bool still_take_geometry(cursor *in, size_t geometry_count, stored_geometry *stored);

/* `parts` are a compound's, with their geometry loaded. */
const still_geometry *still_stored_geometry_build(const stored_geometry *stored,
                                                  const still_part *parts, still_error *error);

void still_stored_geometry_free(stored_geometry *stored);

#endif
