/* Checks a file that a command is to write, before the work is done. */
#include "cli/command.h"
#include "plots/figure.h"

#include <sys/stat.h>

/* Also under two names, or through a link. */
static bool same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool same_destination(const char *a, const char *b)
{
    g_autofree char *folder_a = g_path_get_dirname(a);
    g_autofree char *folder_b = g_path_get_dirname(b);
    g_autofree char *name_a = g_path_get_basename(a);
    g_autofree char *name_b = g_path_get_basename(b);
    return same_file(folder_a, folder_b) && strcmp(name_a, name_b) == 0;
}

bool check_destination(const char *path, char *const *inputs, error *err)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return fail(err, STATUS_BAD_INPUT,
                    "cannot write %s: there is no folder %s\ncreate it first", path, folder);
    for (; inputs && *inputs; inputs++)
        if (same_file(path, *inputs))
            return fail(err, STATUS_BAD_INPUT,
                        "%s is an input of this command, and would be lost\nname another file",
                        path);
    return true;
}

bool check_outputs(const point *p, const char *const *options, size_t count, error *err)
{
    g_auto(GStrv) inputs = point_files(p);
    g_auto(GStrv) keys = point_paths(p, SW_PARAM_OUTPUT);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        if (options[i])
            g_ptr_array_add(paths, (void *)options[i]);
    for (char **key = keys; *key; key++)
        g_ptr_array_add(paths, *key);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!check_destination(path, inputs, err))
            return false;
        for (guint other = 0; other < i; other++)
            if (same_destination(path, paths->pdata[other]))
                return fail(err, STATUS_BAD_INPUT, "two options name the file %s\nchange one",
                            path);
    }
    return true;
}

bool check_picture(const char *path, error *err)
{
    return check_destination(path, NULL, err) && figure_check_path(path, err);
}
