/* How many files and connections a process may have open. */
#ifndef BERTH_PROCESS_DESCRIPTORS_H
#define BERTH_PROCESS_DESCRIPTORS_H

/* Raises the soft limit to the hard one. The usual 1,024 is less than a broker's listeners admit,
 * and a broker that ran out could not reach Redis either. */
void descriptors_allow_most(void);

#endif
