#include "index/slab.h"
#include "index/stack.h"
