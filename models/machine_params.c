/* The keys of a machine file. Hardware numbers have no defaults: a file states them all. */
#include "models/machine.h"

#include "models/dma.h"
#include "sim/agenda.h"

#define KEY(name, type, field, min, max, help)                                                     \
    {                                                                                              \
        name, SW_PARAM_##type, offsetof(machine, field), NULL, help, min, max, NULL, NULL          \
    }

/* Far above any hardware, and low enough that no single transfer overflows the clock. */
#define SLOWEST 1e-5
#define MOST_CYCLES 1e4
#define MOST_CORES (SIM_MAX_CORES - 1)

/* clang-format off */
// NOLINTBEGIN(bugprone-macro-parentheses): `unit` is a member's name
#define PIPELINE_KEYS(prefix, unit, who) \
    KEY(prefix "clock", FREQUENCY, unit.clock, 1e7, 1e11, "clock of " who), \
    KEY(prefix "issue_width", COUNT, unit.issue_width, 1, 16, "instructions that " who " issues in a cycle"), \
    KEY(prefix "float_pipes", COUNT, unit.float_pipes, 1, 16, "floating-point and vector pipes of " who), \
    KEY(prefix "memory_pipes", COUNT, unit.memory_pipes, 1, 16, "load and store pipes of " who), \
    KEY(prefix "window", COUNT, unit.window, 1, 1024, "reorder window of " who ", in instructions; 1 is in order"), \
    KEY(prefix "registers", COUNT, unit.registers, 8, 256, "registers of " who " that can hold data"), \
    KEY(prefix "float_latency", CYCLES, unit.float_latency, 1, 100, "latency of an add, multiply or FMA on " who), \
    KEY(prefix "convert_latency", CYCLES, unit.convert_latency, 1, 100, "latency of a change of precision on " who), \
    KEY(prefix "divide_latency", CYCLES, unit.divide_latency, 1, 200, "time for which a divide or square root holds a pipe of " who), \
    KEY(prefix "load_latency", CYCLES, unit.load_latency, 1, 100, "latency of a load from the nearest memory of " who), \
    KEY(prefix "branch_time", CYCLES, unit.branch_time, 1, 100, "time from a loop's branch to the next iteration on " who), \
    KEY(prefix "unaligned_load_slots", COUNT, unit.unaligned_load_slots, 1, 8, "loads that " who " needs for an unaligned vector")
// NOLINTEND(bugprone-macro-parentheses)

const sw_param machine_params[] = {
    {"groups", SW_PARAM_COUNT, offsetof(machine, groups), "1", "core groups in use", 1, 0, NULL, NULL},
    KEY("cores", COUNT, cores, 1, MOST_CORES, "worker cores (CPEs) in use in each group"),
    KEY("ldm", CAPACITY, ldm, 256, 0x1p24, "scratchpad of each worker"),
    KEY("launch_time", TIME, launch_time, 0, 1, "cost of a spawn and its join"),
    {"format", SW_PARAM_COUNT, offsetof(machine, format), "1", "version of the machine file format", 1, 1, NULL, NULL},
    KEY("chip_groups", COUNT, chip_groups, 1, 64, "core groups on the chip"),
    KEY("rows", COUNT, rows, 1, MOST_CORES, "rows of the worker array"),
    KEY("columns", COUNT, columns, 1, MOST_CORES, "columns of the worker array"),
    KEY("barrier_time", CYCLES, barrier_time, 0, MOST_CYCLES, "barrier over one row or column; the whole array takes two"),

    PIPELINE_KEYS("", worker, "a worker"),
    KEY("lanes_f16", COUNT, lanes[SW_F16], 0, 256, "f16 elements in a vector; 0 if the workers lack f16"),
    KEY("lanes_f32", COUNT, lanes[SW_F32], 1, 256, "f32 elements in a vector"),
    KEY("lanes_f64", COUNT, lanes[SW_F64], 1, 256, "f64 elements in a vector"),

    KEY("memory", CAPACITY, memory, 1, 0, "main memory of a group"),
    KEY("memory_peak", BANDWIDTH, memory_peak, 1e8, 0, "pin bandwidth of a group's memory; no line moves faster"),
    KEY("line", BYTES, line, 8, 4096, "size of a memory transaction, a power of two"),
    KEY("write_unit", BYTES, write_unit, 8, 4096, "smallest aligned write that needs no read first, a power of two"),
    KEY("write_burst", BYTES, write_burst, 8, 4096, "piece in which a partly written unit is read, merged and written back"),
    KEY("banks", COUNT, banks, 1, 4096, "memory banks, which take consecutive lines in turn"),
    KEY("bank_window", COUNT, bank_window, 0, 4096, "blocks of a request whose bank conflicts other requests hide"),
    KEY("line_read_time", TIME, line_read_time, 0, SLOWEST, "memory time to read a line"),
    KEY("line_write_time", TIME, line_write_time, 0, SLOWEST, "memory time to write a whole line"),
    KEY("partial_write_time", TIME, partial_write_time, 0, SLOWEST, "memory time for each burst of a partly written unit"),
    KEY("bank_conflict_time", TIME, bank_conflict_time, 0, SLOWEST, "extra wait when a block starts in the bank where the last one ended"),
    KEY("request_read_time", TIME, request_read_time, 0, SLOWEST, "memory time lost at the start of each get"),
    KEY("turnaround_time", TIME, turnaround_time, 0, SLOWEST, "memory time lost by a get among puts, or a put among gets"),
    KEY("turnaround_line_time", TIME, turnaround_line_time, 0, SLOWEST, "more for each line of a put among gets"),

    KEY("dma_granule", BYTES, dma_granule, 1, 8, "DMA addresses and lengths are multiples of this power of two"),
    KEY("dma_queue", COUNT, dma_queue, 1, DMA_DEEPEST_QUEUE, "requests that a worker can queue before it stalls"),
    KEY("dma_issue_time", CYCLES, dma_issue_time, 0, MOST_CYCLES, "worker time to issue a request"),
    KEY("dma_command_time", TIME, dma_command_time, 0, SLOWEST, "time in the group's one command handler for each request"),
    KEY("get_latency", TIME, get_latency, 0, SLOWEST, "from the last line of a get to its reply"),
    KEY("put_latency", TIME, put_latency, 0, SLOWEST, "from the last line of a put to its reply"),
    KEY("core_bandwidth", BANDWIDTH, core_bandwidth, 1e8, 0, "most that one worker's DMA can move"),
    KEY("bus_cores", COUNT, bus_cores, 1, MOST_CORES, "consecutive workers that share a data bus"),
    KEY("bus_bandwidth", BANDWIDTH, bus_bandwidth, 1e8, 0, "most that one bus can move"),
    KEY("port_cores", COUNT, port_cores, 1, MOST_CORES, "consecutive workers whose buses share a port of the DMA engine"),
    KEY("port_bandwidth", BANDWIDTH, port_bandwidth, 1e8, 0, "most that one port can move"),

    {"mesh", SW_PARAM_CHOICE, offsetof(machine, mesh), NULL, "how workers exchange data: blocking register FIFOs along rows and columns, or asynchronous copies between any two scratchpads", 0, 0, "registers|rma", NULL},
    KEY("mesh_issue_time", CYCLES, mesh_issue_time, 0, MOST_CYCLES, "worker time to start a send"),
    KEY("mesh_latency", CYCLES, mesh_latency, 0, MOST_CYCLES, "from the end of a transfer to its arrival, within a cluster"),
    KEY("mesh_hop_time", CYCLES, mesh_hop_time, 0, MOST_CYCLES, "more for each step between clusters"),
    KEY("mesh_reply_time", CYCLES, mesh_reply_time, 0, MOST_CYCLES, "from the end of a transfer to the sender's reply"),
    KEY("mesh_bandwidth", BANDWIDTH, mesh_bandwidth, 1e8, 0, "most that a cluster's engine can move"),
    KEY("mesh_cluster", COUNT, mesh_cluster, 1, 16, "side of the square of workers that share an engine"),
    KEY("mesh_fifo", BYTES, mesh_fifo, 0, 0, "what a sender of registers can leave unreceived before it stalls"),
    KEY("mesh_receive_latency", CYCLES, worker.receive_latency, 0, 100, "latency of an instruction in a loop that passes a register over the mesh"),

    KEY("cache", CAPACITY, cache, 0, 0, "part of each scratchpad that serves as a data cache"),
    KEY("cache_line", BYTES, cache_line, 8, 4096, "line of that cache, a power of two"),
    KEY("gld_latency", CYCLES, gld_latency, 0, MOST_CYCLES, "stall of a worker's direct load from main memory, or of a miss in its cache"),
    KEY("gst_latency", CYCLES, gst_latency, 0, MOST_CYCLES, "stall of a worker's direct store"),
    KEY("gld_interval", TIME, gld_interval, 0, SLOWEST, "memory time for each direct load or store"),

    PIPELINE_KEYS("host_", host, "the host"),
    KEY("host_l1", CAPACITY, host_l1, 0, 0, "first-level data cache of the host (MPE)"),
    KEY("host_l2", CAPACITY, host_l2, 0, 0, "second-level cache of the host"),
    KEY("host_l2_latency", CYCLES, host_l2_latency, 0, MOST_CYCLES, "host stall for a line from the second level"),
    KEY("host_miss_latency", TIME, host_miss_latency, 0, SLOWEST, "host stall for a line from memory"),

    KEY("link_bandwidth", BANDWIDTH, link_bandwidth, 1e6, 0, "message bandwidth of a group, in each direction"),
    KEY("link_latency", TIME, link_latency, 1e-9, 1, "latency of a message between groups"),
    {0},
};
/* clang-format on */
