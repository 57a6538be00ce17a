#include "study/launcher.h"

#include <glib.h>

task_place launcher_place(void)
{
    /* Not SLURM_NTASKS: a batch script has that too, although it runs only once. */
    static const char *const variables[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *rank = g_getenv(variables[i][0]);
        const char *size = g_getenv(variables[i][1]);
        guint64 task = 0;
        guint64 tasks = 0;
        if (rank && size && g_ascii_string_to_unsigned(size, 10, 1, UINT32_MAX, &tasks, NULL) &&
            g_ascii_string_to_unsigned(rank, 10, 0, tasks - 1, &task, NULL))
            return (task_place){(uint32_t)task, (uint32_t)tasks};
    }
    return (task_place){0, 1};
}
