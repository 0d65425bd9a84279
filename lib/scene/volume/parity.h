/* Inside or outside a closed mesh. Kernels only. */
#ifndef LIB_SCENE_VOLUME_PARITY_H
#define LIB_SCENE_VOLUME_PARITY_H

#include "lib/scene/volume/probe.h"

/* A point on the surface may get either answer. `s` gives only the flags and the statistics. */
typedef bool encloses_function(const site *mesh, dvec3 point, const search *s);
STILL_ISA_DECLARE(encloses_function, still_mesh_encloses);

#endif
