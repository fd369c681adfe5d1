/* The threads that the machine, the job and the environment variables allow. The first call of each function
   finds its answer, which is then kept. */
#ifndef BRISK_ALLOWANCE_H
#define BRISK_ALLOWANCE_H

/* For a process whose BLAS tells no count: what the variables ask for, else one thread for each processor. */
int brisk_default_threads(void);

/* The cgroup's quota, or this rank's share of the job's processors if that is less. */
int brisk_allowed_threads(void);

#endif
