/* Pods that are made from the templates of Deployments and the like. */
#include "clusters.h"

READING_SUITE(templates);

#define TEMPLATE(scheduler, metadata, spec) \
    "template: {metadata: {" metadata "}, spec: {schedulerName: " scheduler ", " spec "}}"
#define FOR_VOLCANO TEMPLATE("volcano", "", "")
#define DEPLOYMENT(metadata, spec) OBJECT("apps/v1", "Deployment", metadata, spec)
#define JOB(metadata, spec) OBJECT("batch/v1", "Job", metadata, spec)
#define VOLCANO_CRON_JOB(spec) OBJECT("batch.volcano.sh/v1alpha1", "CronJob", "name: c", spec)
#define PYTORCH_JOB                                    \
    OBJECT("kubeflow.org/v1", "PyTorchJob", "name: t", \
           "pytorchReplicaSpecs: {Worker: {" FOR_VOLCANO "}}")
#define POD_OF(kind, name)                                                                        \
    VOLCANO_POD("name: p, ownerReferences: [{kind: " kind ", name: " name ", controller: true}]", \
                "")

Test(templates, which_pods_are_made)
{
    static const char *const cases[][2] = {
        {DEPLOYMENT("name: a, uid: u", "replicas: 2, " FOR_VOLCANO),
         "podgroup-u[deployment-a-0 deployment-a-1]"},
        {DEPLOYMENT("name: a", FOR_VOLCANO) JOB("name: a", FOR_VOLCANO),
         "podgroup-deployment-a[deployment-a-0] podgroup-job-a[job-a-0]"},
        {JOB("name: a", "parallelism: 5, completions: 2, " FOR_VOLCANO),
         "podgroup-job-a[job-a-0 job-a-1]"},
        {OBJECT("apps/v1", "StatefulSet", "name: a",
                "replicas: 2, " TEMPLATE("volcano", IN_GROUP("g"), ""))
             VOLCANO_GROUP("name: g", ""),
         "g[statefulset-a-0 statefulset-a-1]"},
        {DEPLOYMENT("name: a", "replicas: 2, " TEMPLATE("godel-scheduler", "", "")),
         "deployment-a-0[deployment-a-0] deployment-a-1[deployment-a-1]"},
        {DEPLOYMENT("name: a", FOR_VOLCANO) POD_OF("ReplicaSet", "a-5d8f"), "podgroup-a-5d8f[p]"},
        {POD_OF("Job", "a") JOB("name: a", FOR_VOLCANO), "podgroup-a[p]"},
        {DEPLOYMENT("name: a", "replicas: 0, " FOR_VOLCANO), ""},
        {DEPLOYMENT("name: a", FOR_VOLCANO) "status: {replicas: 1}", ""},
        {DEPLOYMENT("name: a", TEMPLATE("other", "", "")), ""},
        {JOB("name: a", "suspend: true, " FOR_VOLCANO), ""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot = snapshot_of(cases[i][0]);

        expect_text(gangs_shown(snapshot), cases[i][1], cases[i][0]);
        expect_text(warnings_shown(snapshot), "", cases[i][0]);
    }
}

Test(templates, the_gang_has_what_the_owner_and_its_template_say)
{
    const pb_snapshot *snapshot = snapshot_of(
        JOB("generateName: a-, annotations: {scheduling.volcano.sh/group-min-member: '2'}",
            "parallelism: 3, " TEMPLATE("volcano",
                                        "labels: {app: x}, "
                                        "annotations: {scheduling.volcano.sh/queue-name: q}",
                                        "priorityClassName: c, " REQUESTS("cpu: 1")))
            VOLCANO_QUEUE("name: q", "") CLASS("c", "value: 9"));
    const pb_workload *workload = snapshot->workloads[0];

    cr_assert_eq(snapshot->n_pods, 3);
    cr_expect_eq(snapshot->pods[2]->priority, 9);
    cr_expect_eq(workload->priority, 9);
    cr_expect_str_eq(snapshot->queues[workload->queue]->name, "q");
    cr_expect_str_eq(amounts_shown(snapshot, workload->group->min_resources),
                     "count/pods=2 cpu=2000 pods=2 requests.cpu=2000");
    expect_contains(shown(snapshot->label_sets[snapshot->pods[2]->labels]), "'app','value':'x'");
    expect_contains(shown(snapshot->label_sets[snapshot->pods[2]->labels]),
                    "'job-name','value':'a-");
}

Test(templates, other_kinds_get_a_warning_unless_their_pods_are_there)
{
    static const char *const cases[][2] = {
        {OBJECT("apps/v1", "DaemonSet", "name: d", FOR_VOLCANO), "PodTemplateIgnored"},
        {PYTORCH_JOB, "PodTemplateIgnored"},
        {PYTORCH_JOB POD_OF("PyTorchJob", "t"), ""},
        {VOLCANO_CRON_JOB("schedule: '0 * * * *'"), "PodTemplateIgnored"},
        {VOLCANO_CRON_JOB("suspend: true"), ""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_text(warnings_shown(snapshot_of(cases[i][0])), cases[i][1], cases[i][0]);
}

Test(templates, a_bad_one_is_refused_with_its_line)
{
    static const char *const cases[][2] = {
        {DEPLOYMENT("name: a", TEMPLATE("volcano", "", REQUESTS("cpu: x"))),
         "in.yaml:5: Pod default/deployment-a-0: spec.containers[0].resources.requests.cpu"},
        {DEPLOYMENT("name: a", "replicas: -1, " FOR_VOLCANO),
         "in.yaml:5: Deployment default/a: spec.replicas"},
        {DEPLOYMENT("name: a", "replicas: 1000001, " FOR_VOLCANO),
         "in.yaml:4: Deployment default/a: the templates have more than the limit of 1000000"},
        {JOB("name: a", FOR_VOLCANO) JOB("name: a", FOR_VOLCANO), "is a duplicate"},
        {JOB("name: a", "parallelism: 2, " FOR_VOLCANO) VOLCANO_POD("name: job-a-1", ""),
         "is a duplicate"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(refusal_of(cases[i][0]), cases[i][1]);
}
