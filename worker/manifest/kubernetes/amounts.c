#include "manifest/kubernetes/amounts.h"

pb_amounts *amounts_of(struct draft *draft, struct resource_list list)
{
    pb_amounts *amounts = PB_NEW(draft->arena, amounts);

    amounts->n_resources = amounts->n_amounts = list.count;
    amounts->resources = ARENA_ARRAY(draft->arena, uint32_t, list.count);
    amounts->amounts = ARENA_ARRAY(draft->arena, int64_t, list.count);
    for (size_t i = 0; i < list.count; i++) {
        amounts->resources[i] = draft_resource(draft, list.items[i].resource);
        amounts->amounts[i] = quantity_to_amount(list.items[i].quantity, list.items[i].resource);
    }
    return amounts;
}

pb_amounts *field_amounts(struct object *object, const struct value *map, const char *key)
{
    if (value_get(map, key) == NULL)
        return NULL;
    return amounts_of(object->draft, field_resources(object, map, key));
}

int64_t *amounts_find(const struct draft *draft, const pb_amounts *amounts, const char *resource)
{
    const uint32_t number = names_find(&draft->resources.keys, resource);

    for (size_t i = 0; amounts != NULL && i < amounts->n_resources; i++) {
        if (amounts->resources[i] == number)
            return &amounts->amounts[i];
    }
    return NULL;
}
