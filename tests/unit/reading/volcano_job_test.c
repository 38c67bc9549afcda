/* Volcano's Job, and the PodGroup and pods that it stands for. */
#include "clusters.h"

READING_SUITE(volcano_job);

#define JOB VOLCANO_JOB("name: j, uid: u", "tasks: [{name: t, replicas: 2}]")
#define OWNED                                                                                    \
    "ownerReferences: [{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, name: j, controller: " \
    "true}]"

Test(volcano_job, tasks_become_roles_and_pods)
{
    const pb_snapshot *snapshot = snapshot_of(
        VOLCANO_JOB("name: j, annotations: {sla-waiting-time: 2s}",
                    "tasks: [{replicas: 1}, {name: w, replicas: 3, minAvailable: 2, template: "
                    "{metadata: {labels: {app: x, volcano.sh/task-spec: no}}}}]"));
    const char *group = shown(snapshot->workloads[0]->group);

    cr_expect_str_eq(gangs_shown(snapshot), "j[j-default0-0 j-w-0 j-w-1 j-w-2]");
    expect_contains(group, "'minPods':3,'roleMinima':[{'role':'default0','minPods':1},"
                           "{'role':'w','minPods':2}]");
    expect_contains(group, "'maxWaitMs':'2000'");
    cr_expect_eq(snapshot->n_label_sets, 2);
    cr_expect_str_eq(
        shown(snapshot->label_sets[snapshot->pods[3]->labels]),
        "{'labels':[{'key':'app','value':'x'},{'key':'volcano.sh/job-name','value':'j'},"
        "{'key':'volcano.sh/job-namespace','value':'default'},{'key':"
        "'volcano.sh/queue-name','value':'default'},{'key':'volcano.sh/task-spec',"
        "'value':'w'}]}");
}

Test(volcano_job, pods_inherit_its_class_and_marks)
{
    const pb_snapshot *snapshot = snapshot_of(VOLCANO_JOB(
        "name: j, annotations: {volcano.sh/preemptable: 'false'}, "
        "labels: {volcano.sh/cooldown-time: 1s}",
        "priorityClassName: low, tasks: [{name: a, replicas: 1}, {name: b, replicas: 1, "
        "template: {metadata: {annotations: {volcano.sh/preemptable: 'true'}}, "
        "spec: {priorityClassName: high}}}]") CLASS("low", "value: 2") CLASS("high", "value: 8"));

    cr_expect_eq(snapshot->workloads[0]->priority, 2);
    expect_contains(shown(snapshot->pods[0]),
                    "'priority':2,'classPriority':2,'unevictable':true,'cooldownMs':'1000'}");
    expect_contains(shown(snapshot->pods[1]),
                    "'priority':8,'classPriority':8,'unevictable':true,'cooldownMs':'1000'}");
}

/* Each task asks for a resource of its own name, so that the sum shows which pods were taken. */
Test(volcano_job, min_resources_take_tasks_by_falling_priority)
{
    static const char *const cases[][2] = {
        {"0", "a=2 b=1 count/pods=3"}, {"2", "b=2 count/pods=2"},     {"4", "a=2 b=2 count/pods=4"},
        {"6", "a=3 b=3 count/pods=6"}, {"9", "a=4 b=3 count/pods=7"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot = snapshot_of(FORMAT(
            VOLCANO_JOB("name: j", "minAvailable: %s, tasks: ["
                                   "{replicas: 4, minAvailable: 2, template: {spec: {" REQUESTS(
                                       "a: 1") "}}}, "
                                               "{replicas: 3, minAvailable: 1, template: {spec: "
                                               "{priorityClassName: c, " REQUESTS("b: 1") "}}}]")
                CLASS("c", "value: 5"),
            cases[i][0]));
        const char *found = amounts_shown(snapshot, snapshot->workloads[0]->group->min_resources);

        cr_expect(text_starts_with(found, cases[i][1]), "%s gives %s", cases[i][0], found);
    }
}

Test(volcano_job, it_counts_once)
{
    static const char *const cases[][3] = {
        {JOB, "j[j-t-0 j-t-1]", ""},
        {JOB VOLCANO_GROUP("name: j-u", ""), "j-u[j-t-0 j-t-1]", ""},
        {JOB VOLCANO_GROUP("name: j", ""), "j[j-t-0 j-t-1]", ""},
        {JOB VOLCANO_GROUP("name: g, " OWNED, ""), "g[j-t-0 j-t-1]", ""},
        {JOB VOLCANO_GROUP("name: g", ""), "g[] j[j-t-0 j-t-1]", ""},
        {JOB VOLCANO_POD("name: p, " IN_GROUP("j-u"), ""), "j[p]", ""},
        {JOB VOLCANO_POD("name: p, " OWNED, ""), "j[p]", ""},
        {JOB VOLCANO_POD("name: p, labels: {volcano.sh/job-name: j}, " IN_GROUP("g"), ""), "j[p]",
         ""},
        {JOB VOLCANO_GROUP("name: j-u", "") VOLCANO_POD("name: p, " IN_GROUP("j-u"), ""), "j-u[p]",
         ""},
        {JOB VOLCANO_GROUP("name: j-u", "") VOLCANO_POD("name: p, " OWNED, ""), "j-u[p]", ""},
        {JOB "status: {state: {phase: Pending}}", "j[j-t-0 j-t-1]", ""},
        {JOB "status: {state: {phase: Running}}", "", "MissingPods"},
        {JOB "status: {state: {phase: Completed}}", "", ""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot = snapshot_of(cases[i][0]);

        expect_text(gangs_shown(snapshot), cases[i][1], cases[i][0]);
        expect_text(warnings_shown(snapshot), cases[i][2], cases[i][0]);
    }
}

Test(volcano_job, it_waits_if_its_pods_could_not_be_created)
{
    static const char *const cases[][2] = {
        {JOB POD("name: j-t-1", "nodeName: n"), "another pod has the name of its pod j-t-1"},
        {VOLCANO_JOB("name: j",
                     "tasks: [{name: t, replicas: 1, template: {spec: {containers: [{name: "
                     "c, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]}}}]"),
         "in task \"t\", container \"c\" requests 2 of cpu, above its limit of 1"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_text(snapshot_of(cases[i][0])->workloads[0]->problem, cases[i][1], cases[i][0]);
}

Test(volcano_job, bad_jobs_are_refused)
{
    static const char *const cases[][2] = {
        {"queue: q", "spec.tasks: is missing"},
        {"tasks: [{}, {name: default0}]",
         "spec.tasks[1].name: another task is called \"default0\""},
        {"tasks: [{replicas: -1}]", "spec.tasks[0].replicas: expected a whole number from 0"},
        {"tasks: [{replicas: 2147483647}, {replicas: 2147483647}, {replicas: 2}]",
         "in.yaml:4: Job default/j: spec.tasks: the Jobs have more than the limit of 1000000"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(refusal_of(FORMAT(VOLCANO_JOB("name: j", "%s"), cases[i][0])), cases[i][1]);
}
