#include "outside/process.h"

#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/text.h"
#include "kinds/process.h"
#include "os/growing_file.h"
#include "os/proc.h"
#include "snapshot/snapshot.h"

/* The file's pid is of the writer's namespace, and may be another process's in this one. */
static int find_writer(const statreg_live *live)
{
    int pid = live->asked_pid ? live->asked_pid : (int)SRG_LOAD(live->header->pid);
    struct stat file;
    return fstat(live->fd, &file) == 0 && srg_proc_writes_mapping(pid, live->base, file.st_ino)
               ? pid
               : 0;
}

struct srg_process_reading srg_read_process(statreg_live *live)
{
    struct srg_process_reading reading = {0};
    if (!live->writer_pid && srg_growing_file_is_held(live->fd))
        live->writer_pid = find_writer(live);
    for (unsigned i = 0; live->writer_pid && i < SRG_USAGES; i++)
        reading.known |= (unsigned)srg_process_word(live->writer_pid, i, &reading.words[i]) << i;
    /* Asked last, since the pid of a process that has ended can pass to another. */
    if (!live->writer_pid || srg_growing_file_is_held(live->fd))
        return reading;
    live->writer_pid = 0;
    return (struct srg_process_reading){0};
}

int srg_add_process_keys(const struct srg_process_reading *reading, statreg_builder *builder)
{
    for (unsigned i = 0; i < SRG_USAGES; i++) {
        const struct srg_process_series *series = &srg_process_series[i];
        const struct statreg_stat stat = {
            .name = series->name, .kind = series->kind, .options = &series->options};
        if (reading->known >> i & 1 && statreg_builder_add(builder, &stat) == -ENOMEM)
            return -ENOMEM;
    }
    return 0;
}

/* A program's own stat of such a name keeps its figures. */
static bool replaces(const struct srg_process_reading *reading, unsigned usage,
                     const struct srg_key *key)
{
    const struct srg_process_series *series = &srg_process_series[usage];
    return reading->known >> usage & 1 && strcmp(key->text, series->name) == 0 &&
           key->declared_kind == series->kind &&
           srg_same_text(srg_key_options(key)->help, series->options.help);
}

bool srg_process_replaces(const struct srg_process_reading *reading, const struct srg_key *key)
{
    for (unsigned i = 0; i < SRG_USAGES; i++)
        if (replaces(reading, i, key))
            return true;
    return false;
}

void srg_set_process_figures(const struct srg_process_reading *reading, statreg_snapshot *figures)
{
    const struct srg_catalog *catalog = figures->catalog;
    for (unsigned i = 0; i < SRG_USAGES; i++) {
        const char *name = srg_process_series[i].name;
        size_t found = srg_catalog_search(catalog, name, strlen(name));
        if (found == SIZE_MAX || !replaces(reading, i, catalog->keys[found]))
            continue;
        uint32_t index = catalog->indexes[found];
        if (catalog->keys[found]->kind == STATREG_COUNTER)
            figures->values[index] = MAX(figures->values[index], reading->words[i]);
        else
            figures->records[index].word = reading->words[i];
    }
}
