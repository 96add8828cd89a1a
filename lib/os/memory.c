#include "os/memory.h"

#include <errno.h>
#include <sys/mman.h>

void *srg_map(size_t size)
{
    int saved = errno;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved;
    return memory == MAP_FAILED ? NULL : memory;
}

void srg_unmap(void *memory, size_t size)
{
    int saved = errno;
    munmap(memory, size);
    errno = saved;
}

#ifdef __linux__

void srg_keep_from_children(void *mapping, size_t size)
{
    madvise(mapping, size, MADV_DONTFORK);
}

void srg_remove_pages(void *mapping, size_t size)
{
    madvise(mapping, size, MADV_REMOVE);
}

bool srg_map_again(void *mapping, size_t size, void *to)
{
    return mremap(mapping, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) != MAP_FAILED;
}

#else

void srg_keep_from_children(void *mapping, size_t size)
{
    (void)mapping, (void)size;
}

void srg_remove_pages(void *mapping, size_t size)
{
    (void)mapping, (void)size;
}

bool srg_map_again(void *mapping, size_t size, void *to)
{
    (void)mapping, (void)size, (void)to;
    return false;
}

#endif
