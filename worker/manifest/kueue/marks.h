/* The labels and annotations by which objects speak to Kueue. */
#ifndef BERTH_MANIFEST_KUEUE_MARKS_H
#define BERTH_MANIFEST_KUEUE_MARKS_H

#define MARK_QUEUE "kueue.x-k8s.io/queue-name"
#define MARK_PRIORITY_CLASS "kueue.x-k8s.io/priority-class"
#define MARK_MIN_PARALLELISM "kueue.x-k8s.io/job-min-parallelism"
#define MARK_GATED_BY "kueue.x-k8s.io/admission-gated-by"
#define MARK_ELASTIC "kueue.x-k8s.io/elastic-job"
#define MARK_MAX_RUN "kueue.x-k8s.io/max-exec-time-seconds"

#define MARK_GROUP "kueue.x-k8s.io/pod-group-name"
#define MARK_GROUP_SIZE "kueue.x-k8s.io/pod-group-total-count"
#define MARK_GROUP_FAST "kueue.x-k8s.io/pod-group-fast-admission"

/* On a job or pod, these name its Workload. */
#define MARK_PREBUILT "kueue.x-k8s.io/prebuilt-workload-name"
#define MARK_WORKLOAD "kueue.x-k8s.io/workload"

/* On a pod, these name its pod set. */
#define MARK_POD_SET "kueue.x-k8s.io/podset"
#define MARK_ROLE_HASH "kueue.x-k8s.io/role-hash"

/* On a Workload. */
#define MARK_JOB_UID "kueue.x-k8s.io/job-uid"

#endif
