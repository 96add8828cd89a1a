/* Private: what the functions of tree.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, statreg_tree *, statreg_tree_new,
              (const statreg_snapshot *snapshot, enum statreg_view view), (snapshot, view))
{
    return STATREG_DUMMY_(statreg_tree);
}

STATREG_STUB_(core, void, statreg_tree_free, (statreg_tree * tree), (tree))
{
}

STATREG_STUB_(core, const struct statreg_tree_node *, statreg_tree_at,
              (const statreg_tree *tree, size_t index), (tree, index))
{
    return NULL;
}
