#include "manifest/naming.h"

#include "base/text.h"
#include "manifest/kubernetes/fingerprint.h"

void naming_add(struct draft *draft, const struct nameless *nameless)
{
    VECTOR_PUSH(draft->index, &draft->nameless,
                arena_copy(draft->index, nameless, sizeof *nameless));
}

/* Numbers depend on the order of the input, and keys do not. */
static uint64_t add_entry(uint64_t hash, const struct table *table, uint32_t number)
{
    const struct name *key = &table->keys.list.items[number];

    return fingerprint_bytes(hash, key->bytes, key->length);
}

static uint64_t add_admission(const struct draft *draft, uint64_t hash,
                              const pb_admission *admission)
{
    hash = add_entry(hash, &draft->queues, admission->queue);
    hash = fingerprint_number(hash, (uint64_t)admission->started_ms);
    hash = fingerprint_number(hash, (uint64_t)admission->evicted);
    for (size_t i = 0; i < admission->n_amounts; i++) {
        hash = add_entry(hash, &draft->flavors, admission->flavors[i]);
        hash = add_entry(hash, &draft->resources, admission->resources[i]);
        hash = fingerprint_number(hash, (uint64_t)admission->amounts[i]);
    }
    return hash;
}

/* Of all that a decision on quota reads. */
static uint64_t digest_of(const struct draft *draft, const pb_workload *workload)
{
    uint64_t hash = fingerprint_number((uint64_t)workload->priority, (uint64_t)workload->inactive);

    hash = fingerprint_number(hash, (uint64_t)workload->requeued_ms);
    hash = fingerprint_string(hash, workload->uid);
    hash = fingerprint_string(hash, workload->job_uid);
    hash = fingerprint_string(hash, workload->job_name);
    hash = fingerprint_string(hash, workload->problem);
    if (workload->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_LOCAL_QUEUE)
        hash = add_entry(hash, &draft->local_queues, workload->local_queue);
    for (size_t i = 0; i < workload->n_pod_sets; i++) {
        const pb_pod_set *set = workload->pod_sets[i];

        hash = add_entry(fingerprint_string(hash, set->name), &draft->shapes, set->shape);
        hash = fingerprint_number(hash, set->count);
        hash = fingerprint_number(hash, PB_HAS(set, min_count) ? set->min_count : UINT64_MAX);
    }
    return workload->admission != NULL ? add_admission(draft, hash, workload->admission) : hash;
}

/* By the rest. Those that tie here too are equal, so it does not matter which gets which number. */
static int compare_on_nodes(const struct draft *draft, const pb_workload *a, const pb_workload *b)
{
    int order = COMPARE(a->max_run_ms, b->max_run_ms);

    for (size_t i = 0; order == 0 && i < a->n_pod_sets && i < b->n_pod_sets; i++) {
        const pb_pod_set *sets[] = {a->pod_sets[i], b->pod_sets[i]};
        uint64_t hashes[] = {0, 0};

        for (size_t k = 0; k < COUNT_OF(sets); k++) {
            if (PB_HAS(sets[k], labels))
                hashes[k] = add_entry(0, &draft->label_sets, sets[k]->labels);
        }
        order = COMPARE(hashes[0], hashes[1]);
    }
    return order;
}

/* Those that want a name as it is choose before those that are numbered anyway. */
static int compare_series(const struct nameless *a, const struct nameless *b)
{
    int order = COMPARE(a->numbered, b->numbered);

    if (order == 0)
        order = strcmp(a->origin->namespace, b->origin->namespace);
    return order != 0 ? order : strcmp(a->stem, b->stem);
}

static int compare_nameless(const void *left, const void *right, void *draft)
{
    const struct nameless *a = *(struct nameless *const *)left;
    const struct nameless *b = *(struct nameless *const *)right;
    int order = compare_series(a, b);

    if (order == 0) /* a time of 0 is now, so the latest */
        order =
            COMPARE((uint64_t)a->workload->created_ms - 1, (uint64_t)b->workload->created_ms - 1);
    if (order == 0)
        order = COMPARE(a->digest, b->digest);
    return order != 0 ? order : compare_on_nodes(draft, a->workload, b->workload);
}

static const char *nth_name(struct draft *draft, const struct nameless *nameless, size_t n)
{
    if (nameless->numbered)
        return arena_printf(draft->scratch, "%s%zu", nameless->stem, n);
    return n == 1 ? nameless->stem : arena_printf(draft->scratch, "%s-%zu", nameless->stem, n);
}

uint32_t naming_claim(struct draft *draft, pb_workload *workload, const struct problem *origin,
                      const char *name)
{
    const uint32_t number = table_enter(draft, &draft->workloads, origin->namespace, name);
    struct entry *entry = &draft->workloads.entries.items[number];

    if (entry->message != NULL)
        return NO_NAME;
    workload->name = arena_strdup(draft->arena, name);
    entry->message = workload;
    entry->defined = origin->place;
    entry->origin = origin;
    return number;
}

void naming_finish(struct draft *draft)
{
    const struct arena_mark mark = arena_mark(draft->scratch);
    const struct nameless *previous = NULL;
    size_t n = 0;

    VECTOR_EACH (nameless, &draft->nameless)
        (*nameless)->digest = digest_of(draft, (*nameless)->workload);
    VECTOR_SORT(&draft->nameless, compare_nameless, draft);
    VECTOR_EACH (nameless, &draft->nameless) {
        if (previous != NULL && compare_series(previous, *nameless) != 0)
            n = 0;
        while (naming_claim(draft, (*nameless)->workload, (*nameless)->origin,
                            nth_name(draft, *nameless, ++n)) == NO_NAME)
            arena_rewind(draft->scratch, mark);
        arena_rewind(draft->scratch, mark);
        previous = *nameless;
    }
}
