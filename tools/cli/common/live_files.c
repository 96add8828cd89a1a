#include "common/live_files.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include <statreg/load.h>

#include "common/message.h"

/* One that was listed may have been folded since. */
static bool visit_file(const char *name, bool was_listed, live_visitor *visit, void *context)
{
    statreg_live *live = statreg_source_open_live(name);
    struct statreg_live_info info;
    if (!live) {
        int error = statreg_last_error_code();
        return (was_listed && (error == -ENODATA || error == -ENOENT)) ||
               complain("%s", statreg_last_error());
    }
    bool visited = statreg_live_get_info(live, &info) == 0 ? visit(context, live, &info)
                                                           : complain("%s", statreg_last_error());
    statreg_live_close(live);
    return visited;
}

static int is_live_file(const struct dirent *entry)
{
    return fnmatch("[0-9]*-*" STATREG_LIVE_SUFFIX, entry->d_name, 0) == 0;
}

static bool visit_directory(const char *directory, bool may_be_empty, live_visitor *visit,
                            void *context)
{
    struct dirent **entries;
    int count = scandir(directory, &entries, is_live_file, versionsort);
    if (count < 0)
        return complain("cannot list %s: %s", directory, strerror(errno));

    bool visited = count > 0 || may_be_empty || complain("%s holds no live file", directory);
    for (int i = 0; i < count; i++) {
        char *path = text_of("%s/%s", directory, entries[i]->d_name);
        visited &= visit_file(path, true, visit, context);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return visited;
}

bool each_live_file_in(const char *directory, live_visitor *visit, void *context)
{
    return visit_directory(directory, true, visit, context);
}

bool each_live_file(const char *operand, live_visitor *visit, void *context)
{
    enum statreg_source_type type = statreg_source_type_of(operand);
    if (type == STATREG_SOURCE_URL)
        return complain("%s is a URL, and this needs a pid, a live file or a directory", operand);
    return type == STATREG_SOURCE_DIRECTORY ? visit_directory(operand, false, visit, context)
                                            : visit_file(operand, false, visit, context);
}

void warn_if_incomplete(const struct statreg_live_info *info)
{
    if (info->incomplete)
        complain("warning: %s is incomplete, as its process ran out of space", info->path);
}
