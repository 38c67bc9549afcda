/* Digests and compression. */
#include "ledger/blob.h"
#include "support.h"

SUITE(blob);

static ProtobufCBinaryData bytes_of(const char *text)
{
    return (ProtobufCBinaryData){strlen(text), (uint8_t *)text};
}

Test(blob, a_digest_is_sha_256)
{
    const struct digest digest = digest_of(bytes_of("abc"));

    cr_expect_str_eq(digest.text,
                     "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    cr_expect(digest_is_valid(digest.text));
    cr_expect_not(digest_is_valid(digest.text + 1));
    cr_expect_not(digest_is_valid(arena_printf(&test_arena, "%s ", digest.text)));
}

Test(blob, no_damage_to_one_byte_gives_other_content)
{
    const char *content = repeated("a snapshot ", 50);
    ProtobufCBinaryData blob;
    ProtobufCBinaryData expanded;

    cr_assert_eq(blob_compress(&test_arena, bytes_of(content), &blob, NULL), BERTH_OK);
    for (size_t at = 0; at < blob.len; at++) {
        blob.data[at] ^= 1;
        const int status = blob_expand(&test_arena, blob, &expanded, NULL);
        blob.data[at] ^= 1;
        cr_expect(status == BERTH_DATA_LOSS || memcmp(expanded.data, content, expanded.len) == 0);

        const ProtobufCBinaryData truncated = {at, blob.data};
        cr_expect_eq(blob_expand(&test_arena, truncated, &expanded, NULL), BERTH_DATA_LOSS);
    }
    cr_assert_eq(blob_expand(&test_arena, blob, &expanded, NULL), BERTH_OK);
    cr_expect_str_eq(arena_strndup(&test_arena, (char *)expanded.data, expanded.len), content);
}
