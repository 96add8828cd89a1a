/* A plugin whose scope is named by its own literal. */
#include <statreg/scope.h>

void plugin_run(void);

void plugin_run(void)
{
    STAT_SCOPE("plugin_literal");
}
