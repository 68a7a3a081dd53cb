/* A program written for Yaksa, in C99. It calls every function of yaksa.h, and includes nothing that Yaksa's callers
 * get from that header. */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <yaksa.h>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == YAKSA_SUCCESS)
#define LIST(...) ((const intptr_t[]){__VA_ARGS__})
/* The type has these bounds, and packs the ints at these positions. */
#define CHECK_INTS(type, low, extent, ...) \
  CHECK(has_bounds(type, low, extent) && picks(type, (const int[]){__VA_ARGS__}, sizeof(const int[]){__VA_ARGS__}))

static int failures = 0;
static const int counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

static void check(int holds, const char* condition, int line) {
  if (!holds) printf("line %d: %s\n", line, condition);
  failures += !holds;
}

static int has_bounds(yaksa_type_t type, intptr_t low, intptr_t extent) {
  intptr_t found[2] = {-1, -1};
  OK(yaksa_type_get_extent(type, &found[0], &found[1]));
  return found[0] == low && found[1] == extent;
}

static int picks(yaksa_type_t type, const int* expected, uintptr_t bytes) {
  int packed[16];
  uintptr_t size = 0;
  uintptr_t done = 0;
  OK(yaksa_type_get_size(type, &size));
  OK(yaksa_pack(counting, 1, type, 0, packed, sizeof packed, &done, NULL, YAKSA_OP__REPLACE));
  return size == bytes && done == bytes && memcmp(packed, expected, bytes) == 0;
}

static void constructors_pick_their_elements(yaksa_info_t info) {
  const yaksa_type_t i32 = YAKSA_TYPE__INT;
  yaksa_type_t t[12];
  OK(yaksa_type_create_contig(3, i32, info, &t[0]));
  OK(yaksa_type_create_vector(2, 2, 5, i32, info, &t[1]));
  OK(yaksa_type_create_hvector(2, 1, 12, i32, info, &t[2]));
  OK(yaksa_type_create_indexed_block(2, 2, LIST(7, 1), i32, info, &t[3]));
  OK(yaksa_type_create_hindexed_block(2, 1, LIST(8, 4), i32, info, &t[4]));
  OK(yaksa_type_create_indexed(2, LIST(1, 2), LIST(9, 3), i32, info, &t[5]));
  OK(yaksa_type_create_hindexed(2, LIST(2, 1), LIST(4, 20), i32, info, &t[6]));
  OK(yaksa_type_create_struct(2, LIST(1, 1), LIST(32, 0), (yaksa_type_t[]){i32, t[2]}, info, &t[7]));
  OK(yaksa_type_create_subarray(2, LIST(3, 4), LIST(2, 2), LIST(1, 0), YAKSA_SUBARRAY_ORDER__C, i32, info, &t[8]));
  OK(yaksa_type_create_subarray(2, LIST(3, 4), LIST(2, 2), LIST(1, 0), YAKSA_SUBARRAY_ORDER__FORTRAN, i32, info,
                                &t[9]));
  OK(yaksa_type_create_resized(t[1], -4, 8, info, &t[10]));
  OK(yaksa_type_create_dup(t[10], info, &t[11]));
  CHECK_INTS(t[0], 0, 12, 0, 1, 2);
  CHECK_INTS(t[1], 0, 28, 0, 1, 5, 6);
  CHECK_INTS(t[2], 0, 16, 0, 3);
  CHECK_INTS(t[3], 4, 32, 7, 8, 1, 2);
  CHECK_INTS(t[4], 4, 8, 2, 1);
  CHECK_INTS(t[5], 12, 28, 9, 3, 4);
  CHECK_INTS(t[6], 4, 20, 1, 2, 5);
  CHECK_INTS(t[7], 0, 36, 8, 0, 3);
  CHECK_INTS(t[8], 0, 48, 4, 5, 8, 9);
  CHECK_INTS(t[9], 0, 48, 1, 2, 4, 5);
  for (int i = 0; i < 11; ++i) OK(yaksa_type_free(t[i]));

  intptr_t low = -1;
  intptr_t extent = -1;
  CHECK_INTS(t[11], -4, 8, 0, 1, 5, 6); /* It has outlived its parts. */
  OK(yaksa_type_get_true_extent(t[11], &low, &extent));
  CHECK(low == 0 && extent == 28);
  OK(yaksa_type_free(t[11]));
}

static void extents_are_yaksas(void) {
  yaksa_type_t t[4];
  OK(yaksa_type_create_hvector(2, 1, 5, YAKSA_TYPE__INT, NULL, &t[0]));
  OK(yaksa_type_create_resized(YAKSA_TYPE__INT, 0, 6, NULL, &t[1]));
  OK(yaksa_type_create_struct(2, LIST(1, 1), LIST(0, 8), (yaksa_type_t[]){t[1], YAKSA_TYPE__CHAR}, NULL, &t[2]));
  OK(yaksa_type_create_vector(3, 0, 2, YAKSA_TYPE__INT, NULL, &t[3]));
  CHECK(has_bounds(t[0], 0, 9) && has_bounds(t[2], 0, 12) && has_bounds(t[3], 0, 16));
  for (int i = 0; i < 4; ++i) OK(yaksa_type_free(t[i]));
}

static void built_in_types_are_those_of_c(void) {
  struct Pair {
    double value;
    int index;
  };
  CHECK(has_bounds(YAKSA_TYPE__NULL, 0, 0) && has_bounds(YAKSA_TYPE___BOOL, 0, sizeof(_Bool)));
  CHECK(has_bounds(YAKSA_TYPE__WCHAR_T, 0, sizeof(wchar_t)) && has_bounds(YAKSA_TYPE__SHORT, 0, sizeof(short)));
  CHECK(has_bounds(YAKSA_TYPE__UINT_FAST16_T, 0, sizeof(uint_fast16_t)) && has_bounds(YAKSA_TYPE__BYTE, 0, 1));
  CHECK(has_bounds(YAKSA_TYPE__C_COMPLEX, 0, 8) && has_bounds(YAKSA_TYPE__DOUBLE_INT, 0, sizeof(struct Pair)));

  /* A pair is one element, so 20 bytes hold one of them. */
  const struct Pair pairs[2] = {{1.5, 7}, {2.5, 8}};
  char packed[20];
  uintptr_t done = 0;
  OK(yaksa_pack(pairs, 2, YAKSA_TYPE__DOUBLE_INT, 0, packed, sizeof packed, &done, NULL, YAKSA_OP__REPLACE));
  CHECK(done == 12 && memcmp(packed + 8, &pairs[0].index, 4) == 0);

  /* An operation takes each member by itself. */
  struct Pair sums[2] = {{1, 2}, {3, 4}};
  char both[24];
  OK(yaksa_pack(pairs, 2, YAKSA_TYPE__DOUBLE_INT, 0, both, sizeof both, &done, NULL, YAKSA_OP__REPLACE));
  OK(yaksa_unpack(both, sizeof both, sums, 2, YAKSA_TYPE__DOUBLE_INT, 0, &done, NULL, YAKSA_OP__SUM));
  CHECK(sums[0].value == 2.5 && sums[0].index == 9 && sums[1].value == 5.5 && sums[1].index == 12);

  OK(yaksa_pack(NULL, 0, YAKSA_TYPE__DOUBLE, 40, both, sizeof both, &done, NULL, YAKSA_OP__BXOR));
  CHECK(done == 0 && YAKSA_VERSION[0] == '0');
}

static void every_form_of_copy_moves_whole_elements(yaksa_type_t pairs) {
  int packed[8] = {0};
  int items[14] = {0};
  uintptr_t done[6] = {0};
  yaksa_request_t request = 1;
  int is_done = 0;
  OK(yaksa_pack(counting, 1, pairs, 0, packed, 15, &done[0], NULL, YAKSA_OP__REPLACE));
  OK(yaksa_ipack(counting, 1, pairs, 12, packed + 3, 8, &done[1], NULL, YAKSA_OP__REPLACE, &request));
  OK(yaksa_request_wait(request));
  OK(yaksa_pack_stream(counting, 1, pairs, 20, packed + 5, UINTPTR_MAX, &done[2], NULL, YAKSA_OP__REPLACE, NULL));
  CHECK(memcmp(packed, (int[]){0, 1, 4, 5, 8, 9, 12, 13}, sizeof packed) == 0);

  OK(yaksa_unpack(packed, 32, items, 1, pairs, 0, &done[3], NULL, YAKSA_OP__REPLACE));
  OK(yaksa_iunpack(packed, 11, items, 1, pairs, 8, &done[4], NULL, YAKSA_OP__SUM, &request));
  OK(yaksa_request_test(request, &is_done));
  OK(yaksa_unpack_stream(packed + 6, 8, items, 1, pairs, 16, &done[5], NULL, YAKSA_OP__MAX, NULL));
  CHECK(is_done && memcmp(items, (int[]){0, 1, 0, 0, 4, 6, 0, 0, 12, 13, 0, 0, 12, 13}, sizeof items) == 0);
  CHECK(memcmp(done, (uintptr_t[]){12, 8, 12, 32, 8, 8}, sizeof done) == 0);
}

static void operations_have_yaksas_numbers(void) {
  const int expected[] = {12, 10, 22, 120, 1, 8, 1, 14, 0, 6, 10};
  for (yaksa_op_t op = 0; op < YAKSA_OP__LAST; ++op) {
    int packed = 12;
    uintptr_t done = 0;
    OK(yaksa_pack(&counting[10], 1, YAKSA_TYPE__INT, 0, &packed, sizeof packed, &done, NULL, op));
    CHECK(packed == expected[op]);
  }
}

static void segments_are_merged(yaksa_type_t pairs) {
  uintptr_t count = 0;
  uintptr_t bytes = 0;
  struct iovec vectors[2];
  OK(yaksa_iov_len(2, pairs, &count));
  CHECK(count == 7);
  OK(yaksa_iov_len_max(1, pairs, 20, &count, &bytes));
  CHECK(count == 2 && bytes == 16);
  OK(yaksa_iov((const char*)counting, 2, pairs, 2, vectors, 2, &count));
  CHECK(count == 2 && vectors[0].iov_base == &counting[8] && vectors[0].iov_len == 8);
  CHECK(vectors[1].iov_base == &counting[12] && vectors[1].iov_len == 16);
}

static void a_type_survives_flattening(yaksa_type_t pairs) {
  uintptr_t size = 0;
  yaksa_type_t copy = YAKSA_TYPE__NULL;
  OK(yaksa_flatten_size(pairs, &size));
  char* const bytes = malloc(size);
  OK(yaksa_flatten(pairs, bytes));
  OK(yaksa_unflatten(&copy, bytes));
  CHECK_INTS(copy, 0, 56, 0, 1, 4, 5, 8, 9, 12, 13);
  OK(yaksa_type_free(copy));
  bytes[size / 2] ^= 1;
  CHECK(yaksa_unflatten(&copy, bytes) == YAKSA_ERR__INTERNAL);
  free(bytes);
}

static void bad_arguments_write_nothing(yaksa_type_t pairs) {
  int out[8] = {0};
  uintptr_t done = 99;
  yaksa_type_t made = 99;
  const yaksa_op_t replace = YAKSA_OP__REPLACE;
  CHECK(yaksa_pack(counting, 2, YAKSA_TYPE__FLOAT, 0, out, 8, &done, NULL, YAKSA_OP__BAND) == YAKSA_ERR__NOT_SUPPORTED);
  CHECK(yaksa_pack(counting, 1, pairs, 0, out, 8, &done, NULL, YAKSA_OP__LAST) == YAKSA_ERR__INTERNAL);
  CHECK(yaksa_pack(counting, 1, pairs, 33, out, 8, &done, NULL, replace) == YAKSA_ERR__INTERNAL);
  CHECK(yaksa_pack(counting, UINTPTR_MAX, pairs, 0, out, 8, &done, NULL, replace) == YAKSA_ERR__INTERNAL);
  CHECK(yaksa_pack(counting, 1, pairs, 0, out, 8, NULL, NULL, replace) == YAKSA_ERR__INTERNAL);
  CHECK(yaksa_pack(counting, 1, 99, 0, out, 8, &done, NULL, replace) == YAKSA_ERR__INTERNAL);
  CHECK(yaksa_type_create_contig(((intptr_t)1 << 61) + 1, YAKSA_TYPE__DOUBLE, NULL, &made) == YAKSA_ERR__INTERNAL);
  CHECK(yaksa_type_create_indexed(-1, NULL, NULL, pairs, NULL, &made) == YAKSA_ERR__INTERNAL);
  CHECK(done == 99 && made == 99 && out[0] == 0 && out[1] == 0);
  OK(yaksa_pack(counting, 1, pairs, 32, out, 8, &done, NULL, replace));
  CHECK(done == 0);
}

int main(void) {
  yaksa_info_t info = NULL;
  yaksa_type_t pairs = YAKSA_TYPE__NULL;
  OK(yaksa_info_create(&info));
  OK(yaksa_info_keyval_append(info, "yaksa_unknown_hint", "yes", 4));
  OK(yaksa_init(info));
  OK(yaksa_init(NULL));
  OK(yaksa_type_create_vector(4, 2, 4, YAKSA_TYPE__INT, NULL, &pairs));

  constructors_pick_their_elements(info);
  extents_are_yaksas();
  built_in_types_are_those_of_c();
  every_form_of_copy_moves_whole_elements(pairs);
  operations_have_yaksas_numbers();
  segments_are_merged(pairs);
  a_type_survives_flattening(pairs);
  bad_arguments_write_nothing(pairs);

  OK(yaksa_type_free(pairs));
  OK(yaksa_info_free(info));
  OK(yaksa_finalize());
  OK(yaksa_finalize());
  CHECK(yaksa_finalize() == YAKSA_ERR__INTERNAL);
  return failures > 0;
}
