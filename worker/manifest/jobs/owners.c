/* Who is spoken for by a Workload, or by something else that it made. draft->owners is a set of
 * keys, each of which says that of one job. */
#include "base/text.h"
#include "manifest/jobs/job.h"
#include "manifest/jobs/jobs.h"
#include "manifest/kueue/marks.h"

/* A job's name may have been used before, so where both sides have a UID, that decides. */
enum claim {
    CLAIM_NAME = 'n',      /* for jobs without a UID */
    CLAIM_NAME_ONLY = 'o', /* from a side without one */
};

static const char *name_key(struct draft *draft, enum claim claim, const char *namespace,
                            const struct owner *owner)
{
    return arena_printf(draft->scratch, "/%c/%s/%s/%s", claim, namespace, owner->kind, owner->name);
}

/* workload, if it is not NULL, is that of the job's pods. */
static void add_key(struct draft *draft, const char *key, pb_workload *workload)
{
    if (*key == '\0')
        return;
    draft->owners.arena = draft->index;

    const struct tie tie = {names_intern(&draft->owners, key, NULL), workload};
    if (workload != NULL)
        VECTOR_PUSH(draft->index, &draft->ties, tie);
}

static void claim(struct draft *draft, const char *namespace, const struct owner *owner,
                  pb_workload *workload)
{
    add_key(draft, name_key(draft, CLAIM_NAME, namespace, owner), workload);
    add_key(draft,
            *owner->uid != '\0' ? owner->uid : name_key(draft, CLAIM_NAME_ONLY, namespace, owner),
            workload);
}

/* Or NO_NAME. */
static uint32_t find_key(struct draft *draft, const char *namespace, const struct owner *owner)
{
    if (*owner->uid == '\0')
        return names_find(&draft->owners, name_key(draft, CLAIM_NAME, namespace, owner));

    const uint32_t by_uid = names_find(&draft->owners, owner->uid);
    return by_uid != NO_NAME
               ? by_uid
               : names_find(&draft->owners, name_key(draft, CLAIM_NAME_ONLY, namespace, owner));
}

bool owners_has_workload(struct draft *draft, const char *namespace, const struct owner *owner)
{
    return find_key(draft, namespace, owner) != NO_NAME;
}

/* "web-5d8f" gives "web" if its last part has only these letters, and is at least so long. */
static const char *stem_of(struct draft *draft, const char *name, const char *letters, size_t least)
{
    const char *dash = name != NULL ? strrchr(name, '-') : NULL;

    if (dash == NULL || strlen(dash + 1) < least || dash[1 + strspn(dash + 1, letters)] != '\0')
        return NULL;
    return arena_strndup(draft->scratch, name, (size_t)(dash - name));
}

/* Kubernetes names what a Deployment or CronJob makes after it. So the maker is known even where
 * the objects between it and a Workload are not in the input. */
static void claim_maker(struct draft *draft, const char *namespace, const struct owner *made)
{
    static const char hash_letters[] = "bcdfghjklmnpqrstvwxz2456789";
    struct owner maker = {"Deployment", .uid = ""};

    if (text_equal(made->kind, "Pod"))
        maker.name = stem_of(draft, stem_of(draft, made->name, hash_letters, 5), hash_letters, 5);
    else if (text_equal(made->kind, "ReplicaSet"))
        maker.name = stem_of(draft, made->name, hash_letters, 5);
    else if (text_equal(made->kind, "Job"))
        maker = (struct owner){"CronJob", stem_of(draft, made->name, "0123456789", 8), ""};
    if (maker.name != NULL)
        claim(draft, namespace, &maker, NULL);
}

void owners_note_offspring(struct draft *draft, const struct job *job)
{
    if (job->owner.kind == NULL)
        return;
    if (text_equal(job->owner.kind, "CronJob"))
        claim(draft, job->self.namespace, &job->owner, NULL);
    else if (text_equal(job->owner.kind, "ReplicaSet"))
        claim_maker(draft, job->self.namespace, &job->owner);
}

void jobs_note_workload(struct object *object, pb_workload *workload)
{
    struct draft *draft = object->draft;
    const struct value *owners = field_list(object, object->metadata, "ownerReferences", VALUE_MAP);
    const struct value *labels = field_map(object, object->metadata, "labels");

    add_key(draft, field_string(object, labels, MARK_JOB_UID), workload);
    for (uint32_t i = 0; i < owners->count; i++) {
        struct owner owner;

        owner.kind = field_string(object, &owners->items[i], "kind");
        owner.name = field_string(object, &owners->items[i], "name");
        owner.uid = field_string(object, &owners->items[i], "uid");
        if (workload == NULL) {
            add_key(draft, owner.uid, NULL); /* a new job may take the name of a finished one */
            continue;
        }
        claim(draft, object->namespace, &owner, workload);
        claim_maker(draft, object->namespace, &owner);
    }
}

/* Whose pods are whose */

void owners_note_made(struct draft *draft, const struct job *job)
{
    claim(draft, job->self.namespace, &(struct owner){job->self.kind, job->self.name, job->uid},
          job->made);
}

/* An elastic job has several Workloads. Its pods are those of one that runs, and then the newest.
 */
static bool is_preferred(const pb_workload *a, const pb_workload *b)
{
    int order = COMPARE(a->admission != NULL, b->admission != NULL);

    if (order == 0)
        order = COMPARE(a->created_ms, b->created_ms);
    return order != 0 ? order > 0 : strcmp(a->name, b->name) < 0;
}

pb_workload **owners_resolve(struct draft *draft)
{
    pb_workload **by_key = ARENA_ARRAY(draft->index, pb_workload *, draft->owners.list.count);

    VECTOR_EACH (tie, &draft->ties) {
        const bool is_refused = *tie->workload->name == '\0';

        if (!is_refused &&
            (by_key[tie->key] == NULL || is_preferred(tie->workload, by_key[tie->key])))
            by_key[tie->key] = tie->workload;
    }
    return by_key;
}

pb_workload *owners_find(struct draft *draft, pb_workload *const *by_key, const char *namespace,
                         const struct owner *owner)
{
    const uint32_t key = find_key(draft, namespace, owner);

    return key != NO_NAME ? by_key[key] : NULL;
}
