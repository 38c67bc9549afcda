/* How a process that runs for long uses the allocator. */
#ifndef BERTH_PROCESS_MEMORY_H
#define BERTH_PROCESS_MEMORY_H

/* From now on, large blocks go back to the system when they are freed. */
void memory_return_promptly(void);

/* The opposite, for a command that goes through many snapshots and ends. */
void memory_keep_for_reuse(void);

#endif
