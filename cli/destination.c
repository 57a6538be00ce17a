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

bool same_destination(const char *a, const char *b)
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

bool check_picture(const char *path, error *err)
{
    return check_destination(path, NULL, err) && figure_check_path(path, err);
}
