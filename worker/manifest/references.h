/* Where objects name one another, for a check to report those names that nothing defines. */
#ifndef BERTH_MANIFEST_REFERENCES_H
#define BERTH_MANIFEST_REFERENCES_H

#include "manifest/draft.h"

/* A kind that others name. */
struct referent {
    const char *kind;
    const char *code; /* of the finding */
    const char *consequence;
};

/* Notes that `from` names an entry of one of the draft's tables. Only a check keeps the note. */
void references_add(struct draft *draft, const struct referent *referent, const struct table *table,
                    uint32_t number, const struct problem *from);

/* The same once all objects have been read. Outside a check, it raises the warning of `from`. */
void references_require(struct draft *draft, const struct referent *referent,
                        const struct table *table, uint32_t number, const struct problem *from);

void references_check(struct draft *draft);

#endif
