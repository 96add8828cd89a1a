/* Private: what the functions of tree.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_API statreg_tree *statreg_tree_new(const statreg_snapshot *snapshot, enum statreg_view view)
{
    return STATREG_DUMMY_(statreg_tree);
}

STATREG_API void statreg_tree_free(statreg_tree *tree)
{
}

STATREG_API const struct statreg_tree_node *statreg_tree_at(const statreg_tree *tree, size_t index)
{
    return NULL;
}
