#ifndef STILLFRAME_WORLD_H
#define STILLFRAME_WORLD_H

#include <stillframe/basics.h>

#endif
