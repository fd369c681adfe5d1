/* What the control groups of this process allow it, in either version of cgroups. Each answer is the tightest
   from the process's own group up to the root, and INT_MAX if there is none. They may change errno. */
#ifndef BRISK_CGROUP_H
#define BRISK_CGROUP_H

/* The quota of processor time, in whole processors, rounded up. */
int brisk_cgroup_quota(void);

/* The number of processors in the cpuset. Unlike an affinity mask, all the ranks of a job share it. */
int brisk_cgroup_processors(void);

#endif
