#ifndef STILLFRAME_INDEX_H
#define STILLFRAME_INDEX_H

#include <stillframe/basics.h>

#endif
