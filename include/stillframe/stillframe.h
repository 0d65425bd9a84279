/** @file
 * All of Stillframe.
 *
 * Units are metres, seconds, kilograms and radians. A call that fails changes no object and leaves
 * its outputs empty. Arrays are copied. `error`, `filter`, `allocator`, `executor` and a `desc`
 * whose fields are all optional may be NULL; release, close and destroy accept NULL. A descriptor
 * without a `_default` function starts as `{0}`.
 */
#ifndef STILLFRAME_STILLFRAME_H
#define STILLFRAME_STILLFRAME_H

#include <stillframe/basics.h>
#include <stillframe/channel.h>
#include <stillframe/geometry.h>
#include <stillframe/index.h>
#include <stillframe/mesh.h>
#include <stillframe/picking.h>
#include <stillframe/query.h>
#include <stillframe/ray.h>
#include <stillframe/recording.h>
#include <stillframe/shape.h>
#include <stillframe/snapshot.h>
#include <stillframe/step.h>
#include <stillframe/vision.h>
#include <stillframe/volume.h>
#include <stillframe/world.h>

#endif
