#ifndef STILLFRAME_CHANNEL_H
#define STILLFRAME_CHANNEL_H

#include <stillframe/basics.h>

#endif
