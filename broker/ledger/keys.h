/* The keys in Redis; docs/redis.md describes them, and those that only scripts use.
 *
 * All have one hash tag, so that a script may use any of them together. A name that a user chose
 * comes only last, after a prefix that begins no other key, so it cannot reach another's key.
 *
 * The tag here stands for the prefix in the URL. redis.c puts that in its place: in the format of
 * redis_command(), though never in the arguments, and at the start of a script_key(). */
#ifndef BERTH_LEDGER_KEYS_H
#define BERTH_LEDGER_KEYS_H

#define KEY_DEFAULT_PREFIX "berth"
#define KEY(name) "{" KEY_DEFAULT_PREFIX "}:" name

#define KEY_FORMAT KEY("format")
#define KEY_JOURNAL KEY("journal")
#define KEY_SEQUENCE KEY("sequence")
#define KEY_CHECKPOINT KEY("checkpoint")
#define KEY_LINES KEY("lines")
#define KEY_HISTORY KEY("history")
#define KEY_PIECES KEY("pieces")
#define KEY_IMPORT KEY("import")
#define KEY_IMPORTED_POOLS KEY("import:pools")
#define KEY_REPLICATED KEY("replicated")
#define KEY_MEMBERS KEY("members")
#define KEY_LEASES KEY("leases")
#define KEY_POOLS KEY("pools")
#define KEY_INCARNATION KEY("incarnation")
#define KEY_AWAITED KEY("awaited")
#define KEY_INCARNATIONS KEY("incarnations")
#define KEY_QUOTA KEY("quota")
#define KEY_SHARES KEY("shares")
#define KEY_CLAIMS KEY("claims")
#define KEY_FOREST KEY("forest")
#define KEY_CURSORS KEY("cursors")
#define KEY_UPLOADS KEY("uploads")

/* Formats that take a pool's name. */
#define KEY_POOL KEY("pool:%s")
#define KEY_REPORTS KEY("reports:%s")
#define KEY_ENTRIES KEY("entries:%s")
#define KEY_UNDECIDED KEY("undecided:%s")

/* Formats that take a digest. */
#define KEY_INPUT KEY("input:%s")
#define KEY_PIECE KEY("piece:%s")
#define KEY_CALL KEY("call:%s")
#define KEY_UPLOAD KEY("upload:%s")

#endif
