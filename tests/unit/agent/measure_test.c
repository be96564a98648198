#include <criterion/criterion.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/doctor/report.h"
#include "agent/engine/rounds.h"
#include "agent/host/conditions.h"
#include "agent/measure/ways.h"
#include "agent/process/child.h"
#include "common/base/json.h"
#include "common/bundle/scan.h"

static Error err;

/* JSON in which ' stands for ". */
static cJSON *parse(const char *text)
{
    char *copy = strdup(text);

    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    cJSON *document = json_parse(copy, strlen(copy), &err);
    cr_assert_not_null(document, "%s", err.message);
    free(copy);
    return document;
}

#define ENGINE "{'class':'H11ANEIn','properties':{'ANEDevicePropertyNumANECores':16}}"
#define MAC(brand, model) "'sysctl':{'machdep.cpu.brand_string':'" brand "','hw.model':'" model "'}"

Test(host, takes_the_largest_plausible_core_count)
{
    static const struct {
        const char *readings, *chip;
        uint32_t cores, lattice_cores;
    } cases[] = {
        {"{" MAC("Apple M9", "Mac99,1") ",'registry':[" ENGINE "," ENGINE "]}", "M9", 32, 32},
        {"{" MAC("Apple M9", "Mac99,1") ",'device_info':{'numANECores':2}}", "M9", 0, 16},
        {"{" MAC("Apple M9 Ultra", "Mac99,1") "}", "M9 Ultra", 0, 32},
        {"{" MAC("Apple M9", "Mac99,1") ",'device_info':{'numANECores':32}}", "M9", 32, 32},
        {"{" MAC("Apple M3 Ultra", "Mac15,14") ",'registry':[" ENGINE "]}", "M3 Ultra", 32, 32},
        {"{" MAC("Apple processor", "Mac18,1") ",'registry':null}", "M6", 32, 32},
        {"{" MAC("Apple M4", "Mac16,1") ",'device_info':{'numANECores':4294967295}}", "M4", 16, 16},
        {"{}", "", 0, 16},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Host host = host_interpret(parse(cases[i].readings));
        cr_expect_str_eq(host.chip.name, cases[i].chip);
        cr_expect_eq(host.ane_cores, cases[i].cores, "case %zu", i);
        cr_expect_eq(host_lattice_cores(&host), cases[i].lattice_cores, "case %zu", i);
        cr_expect(host_check(&host, &err), "case %zu", i);
        host_free(&host);
    }
}

Test(host, believes_the_platform_file_over_sysctl)
{
    Host host = host_interpret(
        parse("{'sysctl':{'kern.osproductversion':'16.0'},"
              "'platform':{'ProductVersion':'26.6.2','ProductBuildVersion':'25G83'}}"));

    cr_expect_str_eq(host.os.version, "26.6.2");
    cr_expect_str_eq(host.os.build, "25G83");
    host_free(&host);
}

Test(host, refuses_virtual_machines_and_intel)
{
    static const char *const cases[][2] = {
        {"{" MAC("Apple M1 (Virtual)", "VirtualMac2,1") "}", "virtual_machine"},
        {"{'sysctl':{'kern.hv_vmm_present':1}}", "virtual_machine"},
        {"{'device_info':{'isVirtualMachine':true}}", "virtual_machine"},
        {"{" MAC("Intel(R) Core(TM) m3-7Y32 CPU @ 1.10GHz", "MacBook10,1") "}", "not_a_mac"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Host host = host_interpret(parse(cases[i][0]));
        cr_expect_not(host_check(&host, &err));
        cr_expect_str_eq(err.code, cases[i][1]);
        host_free(&host);
    }
}

static const char two_procedures[] =
    "{'ANEFModelDescription':{"
    "  'kANEFModelProcedureNameToIDMapKey':{'decode':1,'prefill':0},"
    "  'kANEFModelInputSymbolsArrayKey':['x','cache','position','x'],"
    "  'kANEFModelOutputSymbolsArrayKey':['y@output','a@output','z@output'],"
    "  'ANEFModelProcedures':["
    "    {'ANEFModelProcedureID':0,'ANEFModelInputSymbolIndexArray':[0],"
    "     'ANEFModelOutputSymbolIndexArray':[0]},"
    "    {'ANEFModelProcedureID':1,'ANEFModelInputSymbolIndexArray':[1,2,3],"
    "     'ANEFModelOutputSymbolIndexArray':[1,2]}]},"
    " 'NetworkStatusList':["
    "  {'Name':'decode',"
    "   'LiveInputList':[{'Name':'x','Batches':1,'BatchStride':100}],"
    "   'LiveStateList':[{'Name':'cache','Batches':2,'BatchStride':300}],"
    "   'LiveInputParamList':[{'Name':'position','Type':'Int32'}],"
    "   'LiveOutputList':[{'Name':'z@output','Batches':1,'BatchStride':7},"
    "                     {'Name':'a','Batches':1,'BatchStride':8}]},"
    "  {'Name':'prefill',"
    "   'LiveInputList':[{'Type':'Float16','Batches':1,'Channels':3,'BatchStride':384,"
    "                     'PlaneStride':128,'RowStride':128}],"
    "   'LiveOutputList':[{'Type':'Float16','Batches':1,'Channels':2,'Width':2,'BatchStride':128,"
    "                      'PlaneStride':64,'RowStride':64}]}]}";

Test(layout, binds_by_symbol_and_not_by_position)
{
    cJSON *attributes = parse(two_procedures);
    TensorLayout layout;

    cr_assert(tensor_layout_read(&layout, attributes, "decode", &err), "%s", err.message);
    cr_assert(layout.procedure == 1 && layout.inputs.count == 3 && layout.outputs.count == 2);
    const Tensor *in = layout.inputs.items, *out = layout.outputs.items;
    cr_expect(in[0].symbol_index == 1 && in[0].size == 600);
    cr_expect(in[1].symbol_index == 2 && in[1].size == 4);
    cr_expect(in[2].symbol_index == 3 && in[2].size == 100);
    cr_expect(!in[0].is_data && !in[1].is_data && in[2].is_data, "only x gets the seeded input");
    cr_expect(out[0].symbol_index == 1 && out[0].size == 8 && out[1].size == 7);
    cr_expect_not(tensor_layout_fits(&layout, shape_of(1, 1, KIND_FP16)));
    tensor_layout_free(&layout);
    cr_expect_not(tensor_layout_read(&layout, attributes, "train", &err));
    cr_expect_str_eq(err.message, "the model has no function named train; it has decode, prefill");
    cr_expect_not(tensor_layout_read(&layout, NULL, NULL, &err));
    cJSON_Delete(attributes);
}

Test(layout, follows_the_strides)
{
    cJSON *attributes = parse(two_procedures);
    TensorLayout layout;
    TensorView view;

    cr_assert(tensor_layout_read(&layout, attributes, NULL, &err), "%s", err.message);
    cr_expect(tensor_layout_fits(&layout, shape_of(4, 3, KIND_FP16)));
    cr_expect_not(tensor_layout_fits(&layout, shape_of(5, 3, KIND_FP16)));
    cr_expect(tensor_layout_view(layout.inputs.items, &view) && tensor_offset(&view, 2) == 256);
    cr_expect(tensor_layout_view(layout.outputs.items, &view) && tensor_offset(&view, 3) == 66);
    layout.inputs.items[0].size = 257;
    cr_expect_not(tensor_layout_fits(&layout, shape_of(4, 3, KIND_FP16)),
                  "the last element lies outside the surface");
    tensor_layout_free(&layout);
    cJSON_Delete(attributes);
}

static OutputCheck check_of(Half first, Half second)
{
    static const double expected[] = {10, -10};
    uint8_t bytes[128];
    const TensorView view = {bytes, ELEMENT_FP16, 1, {2}, {64}};
    OutputCheck check = {0};

    memcpy(bytes, &first, sizeof first);
    memcpy(bytes + 64, &second, sizeof second);
    output_check_compare(&check, &view, expected, shape_of(2, 1, KIND_FP16));
    return check;
}

Test(output, allows_rounding_but_no_poison)
{
    enum { TEN = 0x4900, ELEVEN = 0x4980, TWELVE = 0x4A00, MINUS_TEN = 0xC900, QUIET_NAN = 0x7E00 };
    const OutputCheck exact = check_of(TEN, MINUS_TEN), close = check_of(ELEVEN, MINUS_TEN);
    const OutputCheck wrong = check_of(TWELVE, MINUS_TEN), untouched = check_of(TEN, HALF_POISON);
    const OutputCheck undefined = check_of(TEN, QUIET_NAN);

    cr_expect(output_check_passed(&exact) && exact.rms_error == 0);
    cr_expect(output_check_passed(&close) && fabs(close.rms_error - 0.0707) < 0.0001);
    cr_expect_not(output_check_passed(&wrong));
    cr_expect(!output_check_passed(&untouched) && untouched.poisoned_channels == 1);
    cr_expect(!output_check_passed(&undefined) && undefined.poisoned_channels == 0);
}

Test(rounds, orders_are_mirrored_and_fair)
{
    enum { ARMS = 3, TRIALS = 6000 };
    uint32_t order[2 * ARMS], first[ARMS] = {0};
    Rng rng = {1};

    for (int trial = 0; trial < TRIALS; trial++) {
        rounds_shuffle_and_mirror(&rng, ARMS, order);
        cr_assert_eq(1 << order[0] | 1 << order[1] | 1 << order[2], 7);
        cr_assert(order[0] == order[5] && order[1] == order[4] && order[2] == order[3]);
        first[order[0]]++;
    }
    for (int arm = 0; arm < ARMS; arm++)
        cr_expect(first[arm] > 1850 && first[arm] < 2150);
}

static void expect_ways(const char *version, RouteChoice choice, const char *expected)
{
    const MacOS os = macos_identify(version, NULL);
    const Ways ways = ways_for(&os, choice);
    Buf text = buf_new(KIB);

    for (size_t i = 0; i < ways.count; i++)
        buf_printf(&text, "%s/%s ", route_names[ways.items[i].route],
                   model_dialect_names[ways.items[i].dialect] + 3);
    cr_expect_str_eq(buf_text(&text), expected);
    buf_free(&text);
}

Test(ways, none_is_tried_that_this_macos_cannot_compile)
{
    const char *all = "client/18 in_memory/18 client/16 in_memory/16 package/18 coreml/18 ";

    expect_ways("15.0", ROUTE_AUTO, all);
    expect_ways(NULL, ROUTE_AUTO, all);
    expect_ways("14.7.1", ROUTE_AUTO, "client/16 in_memory/16 package/16 coreml/16 ");
    expect_ways("27.0", route_choose(ROUTE_IN_MEMORY), "in_memory/18 in_memory/16 ");
    expect_ways("13.0", route_choose(ROUTE_CORE_ML), "coreml/16 ");
}

Test(conditions, a_span_has_the_worse_of_its_ends)
{
    const Conditions before = {0, 1, CONDITION_UNKNOWN, POWER_AC, 0.5, 9000, 1000};
    Conditions after = {2, CONDITION_UNKNOWN, CONDITION_UNKNOWN, POWER_BATTERY, 3, 9500, 1400};
    const Conditions span = conditions_between(&before, &after);

    cr_expect(span.thermal == 2 && span.low_power == 1 && span.power == POWER_BATTERY);
    cr_expect(span.load == 0.5 && span.slept == 0);
    after.since_boot_ns += NS_PER_SECOND;
    cr_expect_eq(conditions_between(&before, &after).slept, 1);
    after.awake_ns = 0;
    cr_expect_eq(conditions_between(&before, &after).slept, CONDITION_UNKNOWN);
}

Test(checkup, compares_encodings_as_arm64_passes_them)
{
    cr_expect(doctor_report_types_match("B44@0:8@16@24I32^@36", "B@@I^@"));
    cr_expect(doctor_report_types_match("@24@0:8^{__IOSurface=}16", "@^{}"));
    cr_expect(doctor_report_types_match("@40@0:8r^@16r^@24Q32", "@^@^@Q"));
    cr_expect(doctor_report_types_match("@40@0:8^r@16^r@24Q32", "@^@^@Q"));
    cr_expect(doctor_report_types_match("^{__CVBuffer=}16@0:8", "^{}"));
    cr_expect(doctor_report_types_match("v40@0:8@16@24@?32", "v@@@?"));
    cr_expect_not(doctor_report_types_match("B48@0:8@16@24Q32^@40", "B@@I^@"));
    cr_expect_not(doctor_report_types_match("B44@0:8@16@24I32", "B@@I^@"));
    cr_expect_not(doctor_report_types_match("v24@0:8@16", "v"));
    cr_expect_not(doctor_report_types_match("{", "v"));
}

Test(fault, holds_no_path)
{
    Fault fault;

    fault_format(&fault, "compile", "no /Users/ann/x/model.mil\nat file:///var/folders/ann/T/");
    cr_expect_null(strstr(fault.text, "ann"), "%s", fault.text);
    cr_expect_null(strchr(fault.text, '\n'));
}

/* As a process looks when it has closed its files and then waits for a driver. */
Test(child, one_that_never_finishes_ending_is_left_behind)
{
    Child child = {.pid = fork(), .fds = {-1, -1}};

    if (child.pid == 0) {
        sleep(120);
        _exit(0);
    }
    cr_assert_gt(child.pid, 0);
    cr_expect_eq(child_finish(&child), CHILD_STUCK);
    kill(child.pid, SIGKILL);

    int status = child_finish(&child);
    cr_expect_eq(WTERMSIG(status), SIGKILL);
}
