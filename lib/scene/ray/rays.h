/* The ray queries over a scene. Pointers are not NULL; the rays themselves are checked here, where
 * that is nearly free, and an invalid one gets the status that check.h gives it. */
#ifndef LIB_SCENE_RAY_RAYS_H
#define LIB_SCENE_RAY_RAYS_H

#include "index/base/isa.h"
#include "lib/scene/search.h"

#include <stillframe/ray.h>

/* `query` is the element's place in its batch. */
typedef still_status cast_one_function(const search *s, const still_ray *ray, size_t query,
                                       still_hit *hit);
STILL_ISA_DECLARE(cast_one_function, still_cast_one);

typedef still_status see_one_function(const search *s, const still_line *line, size_t query,
                                      bool *visible);
STILL_ISA_DECLARE(see_one_function, still_see_one);

/* The same with no filter, by a shorter way. */
typedef still_status cast_unfiltered_function(const scene *in, const still_ray *ray,
                                              still_hit *hit);
STILL_ISA_DECLARE(cast_unfiltered_function, still_cast_unfiltered);

typedef still_status see_unfiltered_function(const scene *in, const still_line *line,
                                             bool *visible);
STILL_ISA_DECLARE(see_unfiltered_function, still_see_unfiltered);

typedef still_status cast_all_function(const search *s, const still_ray *ray, still_hit *hits,
                                       size_t capacity, size_t *written);
STILL_ISA_DECLARE(cast_all_function, still_cast_all);

typedef still_status cast_many_function(const search *s, const still_ray *rays, size_t count,
                                        still_hit *hits);
STILL_ISA_DECLARE(cast_many_function, still_cast_many);

typedef still_status see_many_function(const search *s, const still_line *lines, size_t count,
                                       bool *visible);
STILL_ISA_DECLARE(see_many_function, still_see_many);

#endif
