#ifndef STILLFRAME_MESH_H
#define STILLFRAME_MESH_H

#include <stillframe/basics.h>

#endif
