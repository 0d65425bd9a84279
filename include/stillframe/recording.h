#ifndef STILLFRAME_RECORDING_H
#define STILLFRAME_RECORDING_H

#include <stillframe/basics.h>

#endif
