#ifndef STILLFRAME_VISION_H
#define STILLFRAME_VISION_H

#include <stillframe/basics.h>

#endif
