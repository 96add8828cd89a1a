/* Private: what the functions of descriptor.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, statreg_descriptor *, statreg_descriptor_new, (void), ())
{
    return STATREG_DUMMY_(statreg_descriptor);
}

STATREG_STUB_(core, void, statreg_descriptor_free, (statreg_descriptor * descriptor), (descriptor))
{
}

STATREG_STUB_(core, void, statreg_descriptor_set, (statreg_descriptor * descriptor, int fd),
              (descriptor, fd))
{
}

STATREG_STUB_(core, int, statreg_descriptor_get, (const statreg_descriptor *descriptor),
              (descriptor))
{
    return -EBADF;
}
