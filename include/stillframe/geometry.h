#ifndef STILLFRAME_GEOMETRY_H
#define STILLFRAME_GEOMETRY_H

#include <stillframe/basics.h>

#endif
