/* The CSV reader. */
#include "tools/cli/base/random.h"
#include "tools/cli/table/reader.h"

/* Last, since cmocka makes a macro of the name `fail`. */
#include "tests/support/check.h"

#include <stdlib.h>

static const table_column columns[] = {{"x", false, 0}, {"y", false, 0}, {"reach", true, 9}};

/* As a stream would, `piece` bytes at a time. */
static bool read_in_pieces(const char *bytes, size_t size, size_t piece, table_rows *rows,
                           still_error *error)
{
    table_reader *reader = table_reader_create(columns, LENGTH_OF(columns));
    bool worked = true;
    for (size_t at = 0; at < size && worked; at += piece)
        worked = table_read(reader, bytes + at, size - at < piece ? size - at : piece, false, rows,
                            error);
    worked = worked && table_read(reader, NULL, 0, true, rows, error);
    table_reader_destroy(reader);
    return worked;
}

static void assert_gives_the_three_rows(const char *bytes, size_t size)
{
    static const float expected[] = {0.5f, -2, 9, 1.125f, 1500.25f, 3, 4, 0.5f, 6};
    for (size_t piece = 1; piece <= size; piece++) {
        table_rows rows = {0};
        still_error error;
        if (!read_in_pieces(bytes, size, piece, &rows, &error))
            fail_msg("%s, in %s", error.message, bytes);
        assert_int_equal(rows.count, 3);
        assert_memory_equal(rows.values.data, expected, sizeof expected);
        table_rows_free(&rows);
    }
}

static void files_as_people_save_them_read_alike_wherever_they_are_cut(void **state)
{
    (void)state;
    static const char *const files[] = {
        "x,y,reach\n0.5,-2,\n1.125,1500.25,3\n4,.5,6\n",
        "x,y,reach\n0.5,-2\n1.125,1500.25,3\n4,5e-1,+6",
        "x;y;reach\r\n0,5;-2;\r\n1,125;1500,25;3\r\n4;0,5;6\r\n",
        "sep=;\nx;y;reach\n0,5;-2\n1,125;1.500,25;3\n4;0,5;6;;\n",
        "x;y;reach\n0.5;-2\n1.125;1500.25;3\n4;0.5;6\n",
        "x\ty\treach\n0,5\t-2\t\n1,125\t1500,25\t3\n4\t0,5\t6\n",
        "x|y|reach\r0.5|-2\r1.125|1500.25|3\r4|0.5|6\r",
        "\xEF\xBB\xBFx,y,reach\n0.5,-2\n1.125,1500.25,3\n4,0.5,6\n",
        "\"x\",\"y\",\"reach\"\n\"0,5\",\"-2\",\"\"\n\"1,125\",\"1500,25\",3\n4,\"0,5\",6\n",
        " x , y , reach \n 0.5 ,\t-2, \n1.125, 1500.25, 3\n4,\xC2\xA0.5\xC2\xA0,6\n",
        "Reach (m),note,Y,X\n,a,-2,0.5\n3,\"b,\n1,2\",1500.25,1.125\n6,5\" nail,0.5,4\n",
        "name,cover,x,y,reach\ntotality,total,0.5,-2\nsummit,,1.125,1500.25,3\n,,4,.5,6,\n",
        "# x,y,reach\n\n0.5,-2\n,,\n \n1.125,\"1,500.25\",3\n4,0.5,6\n\n\n",
        "Rays, by x; 12\" apart\n\nx\nx,y,reach,\n0.5,-2,,\n1.125,1500.25,3,\n4,0.5,6,\n",
    };
    for (size_t i = 0; i < LENGTH_OF(files); i++)
        assert_gives_the_three_rows(files[i], strlen(files[i]));

    char wide[256] = "\xFF\xFE";
    for (size_t i = 0; files[5][i]; i++)
        wide[2 + 2 * i] = files[5][i];
    assert_gives_the_three_rows(wide, 2 + 2 * strlen(files[5]));
}

static void assert_refused(const char *bytes, size_t size, size_t good_rows, const char *message)
{
    table_rows rows = {0};
    still_error error;
    table_reader *reader = table_reader_create(columns, LENGTH_OF(columns));
    assert_false(table_read(reader, bytes, size, true, &rows, &error));
    table_reader_destroy(reader);
    assert_mentions(error.message, message);
    assert_int_equal(rows.count, good_rows);
    table_rows_free(&rows);
}

static void the_earliest_header_wins_whatever_its_delimiter(void **state)
{
    (void)state;
    static const char file[] = "x;y;reach;note\n0,5;-2;;a,x,y\n1,125;1500,25;3\n4;0,5;6\n";
    assert_gives_the_three_rows(file, strlen(file));
}

static void a_fault_is_named_by_row_and_column_and_the_rows_before_it_are_kept(void **state)
{
    (void)state;
    static const struct {
        const char *file;
        size_t good_rows;
        const char *message;
    } cases[] = {
        {"", 0, "the first row should be x,y"},
        {"1,2\n3,4\n", 0, "found no header"},
        {"title\nx;z\n1;2\n", 0, "row 2 has no column y"},
        {"x,y,X\n", 0, "two columns named x"},
        {"x,y,reach [cm]\n", 0, "in metres"},
        {"title\r\n\r\nx,y\r\n1,2\r\n\r\n3,abc\r\n", 1, "row 6, column y: \"abc\""},
        {"x,y\n1,2\nNaN,2\n", 1, "row 3, column x"},
        {"x,y\n1,2\n1,1e39\n", 1, "row 3, column y"},
        {"x,y\n1,2\n3\n", 1, "row 3, column y: the cell is empty"},
        {"x,y,note\n,,remark\n", 0, "row 2, column x: the cell is empty"},
        {"name,x,y\na,1,2\nb,3,4\nTotal,4,6\n", 2, "row 4 starts with \"Total\""},
        {"id;name;x;y\n1;a;1;2\n; GRAND TOTAL: ;1;2\n", 1, "row 3 starts with \"GRAND TOTAL:\""},
        {"x,y\n1,2\nAverage,2\n", 1, "row 3 starts with \"Average\""},
        {"x,y\n1,5,2,5\n", 0, "row 2 has more cells"},
        {"x,y\n0.5,1\n\"2,000\",1\n", 1, "row 3, column x: \"2,000\" follows"},
        {"x;y\n0,5;1\n2.000;1\n", 1, "row 3, column x: \"2.000\" follows"},
        {"x,y\n1,2\n\"2,000\",1\n3,4\n", 1, "row 3, column x: \"2,000\" may hold thousands"},
        {"x;y\n2.000;1\n", 0, "may hold thousands"},
        {"x,y,note\n1,2,a\n3,4,\"open\n5,6,b\n", 1, "row 3, cell 3: a quote is not closed"},
        {"\xFF\xFEx", 0, "UTF-16"},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++)
        assert_refused(cases[i].file, strlen(cases[i].file), cases[i].good_rows, cases[i].message);
    assert_refused("x,y\n1,2\0"
                   "5\n",
                   10, 0, "row 2, column y");
}

static void an_endless_cell_or_title_is_refused(void **state)
{
    (void)state;
    size_t size = 3 * (size_t)TABLE_LONGEST_CELL;
    char *bytes = memset(allocate(size, 1), '7', size);
    assert_refused(bytes, size, 0, "found no header");
    for (size_t i = 0; i < 4; i++)
        bytes[i] = "x,y\n"[i];
    assert_refused(bytes, size, 0, "over 1 MiB long");
    free(bytes);
}

/* A line that arrives whole may take the short way; one that arrives byte by byte never does. */
static void the_short_way_for_plain_rows_changes_no_result(void **state)
{
    (void)state;
    static const char *const cells[] = {"1",  "-2.5", "3e2",   " 4",    "0.25", "7",
                                        "8",  "6.5",  "",      "\"5\"", "1e",   "a",
                                        "9 ", "inf",  "1e-40", "\r",    "1\"",  "."};
    uint64_t seed = 3;
    size_t row_count = 0;
    for (int file = 0; file < 1500; file++) {
        buffer text = {0};
        buffer_add_text(&text, "y,note,x\n0.5,,1\n");
        for (int i = 0; i < 12; i++) {
            size_t choices = draw_bits(&seed) % 4 ? 8 : LENGTH_OF(cells);
            buffer_add_text(&text, cells[draw_bits(&seed) % choices]);
            buffer_add_text(&text, i % 3 < 2 && draw_bits(&seed) % 30 ? ","
                                   : file % 2                         ? "\n"
                                                                      : "\r\n");
        }
        table_rows whole = {0}, slow = {0};
        still_error whole_error, slow_error;
        assert_int_equal(read_in_pieces(text.data, text.size, text.size, &whole, &whole_error),
                         read_in_pieces(text.data, text.size, 1, &slow, &slow_error));
        assert_string_equal(whole_error.message, slow_error.message);
        assert_int_equal(whole.count, slow.count);
        assert_memory_equal(whole.values.data, slow.values.data, whole.values.size);
        assert_memory_equal(whole.numbers.data, slow.numbers.data, whole.numbers.size);
        row_count += whole.count;
        table_rows_free(&whole);
        table_rows_free(&slow);
        free(text.data);
    }
    assert_true(row_count > 4000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_as_people_save_them_read_alike_wherever_they_are_cut),
        cmocka_unit_test(the_earliest_header_wins_whatever_its_delimiter),
        cmocka_unit_test(a_fault_is_named_by_row_and_column_and_the_rows_before_it_are_kept),
        cmocka_unit_test(an_endless_cell_or_title_is_refused),
        cmocka_unit_test(the_short_way_for_plain_rows_changes_no_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
