#ifndef STILLFRAME_SNAPSHOT_H
#define STILLFRAME_SNAPSHOT_H

#include <stillframe/basics.h>

#endif
