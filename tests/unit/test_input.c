/* Values, .cfg files, sweep lists and tables, as people write them and as they get them wrong. */
#include "base/table.h"
#include "base/units.h"
#include "study/config.h"
#include "study/values.h"
#include "support.h"

static const struct {
    sw_param_type type;
    const char *text;
    double value; /* NaN if it must be refused */
} quantities[] = {
    {SW_PARAM_CAPACITY, "64KB", 65536},
    {SW_PARAM_CAPACITY, "64 KiB", 65536},
    {SW_PARAM_CAPACITY, "64 kb", 65536},
    {SW_PARAM_CAPACITY, "0.5MiB", 524288},
    {SW_PARAM_CAPACITY, "64", NAN},
    {SW_PARAM_CAPACITY, "64 KiB more", NAN},
    {SW_PARAM_BYTES, "128", 128},
    {SW_PARAM_BYTES, "0.3 B", NAN},
    {SW_PARAM_COUNT, "010", 10},
    {SW_PARAM_COUNT, "1e3", 1000},
    {SW_PARAM_COUNT, "0x10", NAN},
    {SW_PARAM_COUNT, "1,000", NAN},
    {SW_PARAM_COUNT, "2.5", NAN},
    {SW_PARAM_COUNT, "18446744073709551617", NAN},
    {SW_PARAM_NUMBER, "nan", NAN},
    {SW_PARAM_NUMBER, "1e999", NAN},
    {SW_PARAM_BANDWIDTH, "1 GB/s", 1e9},
    {SW_PARAM_BANDWIDTH, "1 GiB/s", 1073741824},
    {SW_PARAM_BANDWIDTH, "1 Gb/s", NAN},
    {SW_PARAM_BANDWIDTH, "22", NAN},
    {SW_PARAM_TIME, "20 µs", 20e-6},
    {SW_PARAM_TIME, "0", 0},
    {SW_PARAM_FREQUENCY, "1450mhz", 1.45e9},
    {SW_PARAM_CYCLES, "7 ns", NAN},
};

START_TEST(a_quantity_is_read_or_refused)
{
    double value = NAN;
    error err;
    sw_param_type type = quantities[_i].type;
    ck_assert_int_eq(quantity_parse(type, quantities[_i].text, &value, &err),
                     !isnan(quantities[_i].value));
    if (isnan(quantities[_i].value))
        return;
    assert_near(value, quantities[_i].value, 1e-15);
    ck_assert(quantity_parse(type, quantity_format(type, value, EXACT_DIGITS).text, &value, &err));
    assert_near(value, quantities[_i].value, 1e-15);
}
END_TEST

static const char *const spellings[] = {
    "[machine]\nldm = 32 KiB\n[workload]\nkind = stencil\npattern = 2d5p\ngrid = 64x96\n",
    "\xEF\xBB\xBF[machine]\r\nldm = 32KB\r\n[workload]\r\nkind = stencil\r\npattern = 2d5p\r\n"
    "grid = 64x96",
    "[machine]\rldm = 32768 B\r[workload]\rkind = stencil\rpattern = 2d5p\rgrid = 64x96\r",
    "  [ Machine ] # chip\n\tLDM\t=\t32 kib ; half\n\n [WORKLOAD]\n    Kind: Stencil;x\n"
    "    pattern = \"2d5p\"#y\n    grid = 64 X 96\n",
    "; caf\xE9\n[workload]\nkind=stencil\n[machine]\nldm\u00A0='32K'\n[workload]\npattern=2d5p\n"
    "grid=64×96\n[sweep]\n",
};

static json_t *report_of_file(const char *text, error *err)
{
    g_autoptr(settings) config = config_load(scratch_file("run.cfg", text), NULL, err);
    return config ? try_report(config, (run_options){0}, err) : NULL;
}

START_TEST(every_spelling_gives_the_same_run)
{
    error err;
    g_autoptr(json_t) plain = report_of_file(spellings[0], &err);
    g_autofree char *comment = g_strnfill(5000, '=');
    g_autofree char *text = g_strconcat(spellings[_i], "\n# ", comment, NULL);
    g_autoptr(json_t) other = report_of_file(text, &err);
    ck_assert_msg(other != NULL, "%s", err.text);
    ck_assert_double_eq(report_number(plain, "time_s"), report_number(other, "time_s"));
    ck_assert(json_equal(json_object_get(json_object_get(plain, "config"), "machine"),
                         json_object_get(json_object_get(other, "config"), "machine")));
}
END_TEST

#define START "[workload]\nkind = stencil\npattern = 2d5p\n"

static const struct {
    const char *text, *place, *message;
} mistakes[] = {
    {"kind = stencil\n", "run.cfg:1", "before any section"},
    {"[worklaod]\n", "run.cfg:1", "did you mean `workload`?"},
    {"[workload] kind = stencil\n", "run.cfg:1", "not a section header"},
    {START "grid 8x8\n", "run.cfg:4", "not a setting"},
    {START "grid =\n", "run.cfg:4", "value is missing"},
    {START, "run.cfg", "needs the key `grid`"},
    {START "grid = 8x0\n", "run.cfg:4", "whole numbers from 1"},
    {START "grid = 8x-8\n", "run.cfg:4", "whole numbers from 1"},
    {START "grid = 8x8x8\n", "run.cfg:3", "is 2-D, but grid 8x8x8 is 3-D"},
    {START "grid = 9999999x9999999\n", "run.cfg:4", "too large"},
    {START "grid = 99999x99999\ntile = 1x1\n", "run.cfg:5", "limit of 2^32"},
    {START "grid = 8x8\nsteps = 0\n", "run.cfg:5", "1 or more"},
    {START "grid = 8x8\nsimd = maybe\n", "run.cfg:5", "yes, no"},
    {START "grid = 8x8\nprecision = f16\n", "run.cfg:5", "no f16"},
    {START "grid = 8x8\ndecomposition = 2x2\n", "run.cfg:5", "machine.groups is 1"},
    {START "grid = 1x1\n[machine]\ngroups = 2\n", "run.cfg:6", "thinner than the halo"},
    {START "grid = 8x8\n[machine]\ncores = 65\n", "run.cfg:6", "use 1 to 64"},
    {START "grid = 8x8\n[machine]\nmodel = sw2610\n", "run.cfg:6", "did you mean `sw26010`?"},
    {START "grid = 8x8\ncores = 8\n", "run.cfg:5", "move it to [machine]"},
    {START "grid = 8x8\n[machine]\ntile = 8x8\n", "run.cfg:6", "move it to [workload]"},
    {"[workload]\nkind = stensil\n", "run.cfg:2", "did you mean `stencil`?"},
    {"[workload]\nkind = ./none.so\n", "run.cfg:2", "cannot load the plugin"},
    {"[workload]\nkind = stencil\ngrid = 8x8\npattern = (0,0) (1,\n", "run.cfg:4",
     "offset at `(1,`"},
    {"[workload]\nkind = stencil\ngrid = 8x8\npattern = (0,1) (0,1)\n", "run.cfg:4", "twice"},
    {"[workload]\nkind = stencil\ngrid = 8x8x8\npattern = box32\n", "run.cfg:4", "too large"},
};

START_TEST(a_mistake_gets_its_line_and_cause)
{
    error err;
    ck_assert_ptr_null(report_of_file(mistakes[_i].text, &err));
    ck_assert_int_eq(err.status, STATUS_BAD_INPUT);
    assert_contains(err.text, mistakes[_i].message);
    assert_contains(err.text, "\n");
    ck_assert_msg(g_str_has_suffix(err.place, mistakes[_i].place), "at %s", err.place);
}
END_TEST

static const struct {
    const char *text, *values; /* NULL if it must be refused */
} lists[] = {
    {"1, 2,4,", "1|2|4"},
    {"1..4", "1|2|3|4"},
    {"1..64*4, 4, 5", "1|4|16|64|5"},
    {"8 .. 30 + 8", "8|16|24"},
    {"0.1..0.3+0.1", "0.1|0.2|0.3"},
    {"{2,4}x{8..16*2}", "2x8|2x16|4x8|4x16"},
    {"a{b,c{d,e}}", "ab|acd|ace"},
    {"256 KiB..1 MiB*2", "256 KiB|512 KiB|1 MiB"},
    {"16..32*2 KiB", "16 KiB|32 KiB"},
    {"{16,32} KiB", "16 KiB|32 KiB"},
    {"0..20us+10", "0 ns|10 us|20 us"},
    {"(0,0) (0,1), star1", "(0,0) (0,1)|star1"},
    {"../a.cfg, b", "../a.cfg|b"},
    {"\"a,{b\", \"(0,0) (0,1)\"", "a,{b|(0,0) (0,1)"},
    {"", NULL},
    {"4..1", NULL},
    {"1..8*1", NULL},
    {"0..8*2", NULL},
    {"1..1e15", NULL},
    {"4x8..4x64", NULL},
    {"{1,2", NULL},
    {"{1..999}x{1..999}x{1..999}", NULL},
    {"{{{{{{{{{{{{{{{{{{{1}}}}}}}}}}}}}}}}}}}", NULL},
};

START_TEST(a_sweep_list_expands_or_is_refused)
{
    error err;
    g_autoptr(GPtrArray) values = values_expand(lists[_i].text, &err);
    g_autofree char *joined = NULL;
    if (values) {
        g_ptr_array_add(values, NULL);
        joined = g_strjoinv("|", (char **)values->pdata);
    }
    ck_assert_pstr_eq(joined, lists[_i].values);
}
END_TEST

static const char *const tables[] = {
    "name,role,value\n\"a,b\",judge,1.5\n",
    "\xEF\xBB\xBFMy runs;;\r\n;;\r\nName;Role;Value\r\n;;\r\na,b;judge;1,5\r\n;;\r\n",
    "# role, name\nname\trole\tvalue\n# skipped\na,b\tjudge\t1.5",
    "\"name\", \"role\", \"value\",\n \"a,b\" , judge , 1.5 ,\n\n",
};

START_TEST(a_table_reads_however_it_was_saved)
{
    error err;
    g_autoptr(table) t = table_read(scratch_file("t.csv", tables[_i]), "role", &err);
    ck_assert_msg(t != NULL, "%s", err.text);
    ck_assert_uint_eq(t->rows->len, 1);
    ck_assert_str_eq(table_cell(t, 0, table_column(t, "name")), "a,b");
    ck_assert_double_eq(table_number(t, 0, table_column(t, "value")), 1.5);
}
END_TEST

START_TEST(text_stays_text_through_a_csv)
{
    const char *text = (const char *[]){"=SUM(A1)", "@x", "-a,\"b\"", "+1+1", "two\nlines"}[_i];
    g_autoptr(GString) csv = g_string_new("role\n");
    csv_append_text(csv, text);
    ck_assert_ptr_null(strchr("=+-@", csv->str[5 + (csv->str[5] == '"')]));
    error err;
    g_autoptr(table) t = table_read(scratch_file("t.csv", csv->str), "role", &err);
    ck_assert_str_eq(table_cell(t, 0, 0), text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_quantity_is_read_or_refused, 0, G_N_ELEMENTS(quantities));
    tcase_add_loop_test(tests, every_spelling_gives_the_same_run, 1, G_N_ELEMENTS(spellings));
    tcase_add_loop_test(tests, a_mistake_gets_its_line_and_cause, 0, G_N_ELEMENTS(mistakes));
    tcase_add_loop_test(tests, a_sweep_list_expands_or_is_refused, 0, G_N_ELEMENTS(lists));
    tcase_add_loop_test(tests, a_table_reads_however_it_was_saved, 0, G_N_ELEMENTS(tables));
    tcase_add_loop_test(tests, text_stays_text_through_a_csv, 0, 5);
}
