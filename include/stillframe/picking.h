#ifndef STILLFRAME_PICKING_H
#define STILLFRAME_PICKING_H

#include <stillframe/basics.h>

#endif
