#ifndef STILLFRAME_STEP_H
#define STILLFRAME_STEP_H

#include <stillframe/basics.h>

#endif
