#ifndef STILLFRAME_VOLUME_H
#define STILLFRAME_VOLUME_H

#include <stillframe/basics.h>

#endif
