#include <statreg/base.h>

const char *statreg_version(void)
{
    return STATREG_VERSION;
}
