/* Reads the files that hold tokens; docs/security.md describes them. Since a token may stand in any
 * column by mistake, an error gives the line and quotes nothing of it. */
#ifndef BERTH_SERVICE_TOKEN_FILE_H
#define BERTH_SERVICE_TOKEN_FILE_H

#include "base/vector.h"
#include "ledger/blob.h"
#include "service/access.h"

/* One line of a server's file. */
struct permit {
    const char *name;
    enum access_role role;
    struct digest digest;       /* of the token, so that all compare at one length */
    VECTOR(const char *) pools; /* one that ends in a star stands for all that start so */
    size_t line;
};

struct permits {
    VECTOR_OF(struct permit);
};

int token_file_read(struct arena *arena, const char *path, struct permits *out,
                    struct berth_error *err);

/* A client's file has its token and nothing else, but for blanks and comments. */
int token_file_read_one(struct arena *arena, const char *path, const char **out,
                        struct berth_error *err);
/* The same for the text of such a file. */
int token_parse_one(struct arena *arena, const char *text, const char **out,
                    struct berth_error *err);

struct digest token_digest(const char *token);
const char *access_role_name(enum access_role role);

#endif
