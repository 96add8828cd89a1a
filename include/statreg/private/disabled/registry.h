/* Private: what the functions of registry.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, statreg_registry *, statreg_global, (void), ())
{
    return STATREG_DUMMY_(statreg_registry);
}

STATREG_STUB_(core, statreg_registry *, statreg_registry_new, (void), ())
{
    return STATREG_DUMMY_(statreg_registry);
}

STATREG_STUB_(core, void, statreg_registry_free, (statreg_registry * registry), (registry))
{
}

STATREG_STUB_(core, int, statreg_add, (statreg_registry * registry, const char *key, int64_t n),
              (registry, key, n))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_slot_get,
              (statreg_registry * registry, const char *key, statreg_slot **slot),
              (registry, key, slot))
{
    *slot = STATREG_DUMMY_(statreg_slot);
    return 0;
}

STATREG_STUB_(core, int64_t, statreg_slot_add, (statreg_slot * slot, int64_t n), (slot, n))
{
    return 0;
}

STATREG_STUB_(core, int64_t, statreg_slot_exchange, (statreg_slot * slot, int64_t value),
              (slot, value))
{
    return 0;
}

STATREG_STUB_(core, int64_t, statreg_slot_load, (const statreg_slot *slot), (slot))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_set_key_limit, (statreg_registry * registry, size_t limit),
              (registry, limit))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_set_released_limit, (statreg_registry * registry, size_t limit),
              (registry, limit))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_restart, (statreg_registry * registry), (registry))
{
    return 0;
}
