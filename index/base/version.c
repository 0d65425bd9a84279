#include <stillframe/basics.h>

const char *still_version(void)
{
    return STILL_VERSION;
}
