#include "aggregator/export/flat.h"

#include <stdio.h>

#include "aggregator/render/columns.h"
#include "common/base/text.h"

enum { FINE_DECIMALS = 9 };

/* What one line is about. Each table looks only at what it needs. */
typedef struct {
    const Fleet *fleet;
    const Input *input;
    IdText id;
    KeyText machine;
    const Finding *finding;
    const Arm *arm;
    const char *role;
    uint32_t scan_number, arm_number, round, call;
    double ns;
} Line;

/* A reader that guesses types would take 15.10 for 15.1, and 25E246 for a very large number. */
static void labelled(Record *record, const char *name, const char *label, const char *value)
{
    if (value[0])
        record_printf(record, name, NULL, "%s %s", label, value);
    else
        record_text(record, name, NULL, NULL);
}

static void input_fields(Record *record, const Line *line)
{
    const Platform *host = fleet_host(line->fleet, line->input);

    record_text(record, "input", NULL, line->id.text);
    record_text(record, "machine", NULL, line->machine.text);
    record_text(record, "source", NULL, source_name((Source)line->input->source));
    record_text(record, "chip", NULL, host->chip);
    record_number(record, "ane_cores", NULL, host->ane_cores, 0);
    labelled(record, "os_version", "macOS", host->os.version);
    labelled(record, "os_build", "build", host->os.build);
}

static void run_fields(Record *record, const Line *line)
{
    const Input *input = line->input;
    const bool aside = input->status == STATUS_SET_ASIDE;

    input_fields(record, line);
    record_printf(record, "started", NULL, "%s",
                  input->type == INPUT_BUNDLE ? timestamp_format(input->started_s).text : "");
    record_number(record, "floor_ns", NULL, input->floor_ns, 1);
    record_bool(record, "failed", input->failed);
    record_bool(record, "translated", input->translated);
    record_text(record, "anec", NULL,
                input->probed ? compiler_flag_name((CompilerFlag)input->anec) : NULL);
    record_text(record, "standing", NULL, status_name((InputStatus)input->status));
    record_text(record, "reason", NULL, aside ? fleet_text(line->fleet, input->reason) : NULL);
    record_text(record, "detail", NULL, aside ? fleet_text(line->fleet, input->detail) : NULL);
}

static void finding_fields(Record *record, const Line *line)
{
    static const char *const topics[] = {"pair",   "fix",     "point", "window",
                                         "energy", "refused", "none"};
    const Finding *finding = line->finding;
    const Experiment *experiment = &line->fleet->row_keys.items[finding->row_key].experiment;
    const int decimals = experiment->topic == TOPIC_ENERGY ? FINE_DECIMALS : 1;

    input_fields(record, line);
    record_text(record, "topic", NULL, topics[experiment->topic]);
    columns_arms(record, experiment, NULL);
    columns_method(record, experiment);
    record_number(record, "off_value", NULL, finding->figures.off, decimals);
    record_number(record, "on_value", NULL, finding->figures.on, decimals);
    record_number(record, "ratio", NULL, finding->figures.ratio, FINE_DECIMALS);
    record_number(record, "low", NULL, finding->figures.low, RATIO_DECIMALS);
    record_number(record, "high", NULL, finding->figures.high, RATIO_DECIMALS);
    record_bool(record, "counts", fleet_counts(line->fleet, finding));
    record_text(
        record, "reason", NULL,
        fleet_text(line->fleet, line->input->reason ? line->input->reason : finding->reason));
}

static void sample_fields(Record *record, const Line *line)
{
    record_text(record, "input", NULL, line->id.text);
    record_number(record, "scan", NULL, line->scan_number, 0);
    record_number(record, "arm", NULL, line->arm_number, 0);
    record_text(record, "role", NULL, line->role);
    record_text(record, "kind", NULL, kind_name(line->arm->shape.kind));
    record_number(record, "cout", NULL, line->arm->shape.cout, 0);
    record_number(record, "cin", NULL, line->arm->shape.cin, 0);
    record_number(record, "parts", NULL,
                  line->arm->shape.parts ? (double)line->arm->shape.parts : NAN, 0);
    record_number(record, "width", NULL, line->arm->shape.width, 0);
    record_number(record, "round", NULL, line->round, 0);
    record_number(record, "call", NULL, line->call, 0);
    record_number(record, "ns", NULL, line->ns, 0);
}

#define INPUT_CSV "input,machine,source,chip,ane_cores,os_version,os_build,"

static const struct {
    const char *name;
    void (*fields)(Record *record, const Line *line);
    const char *released_csv;
} tables[] = {
    [FLAT_RUNS] = {"runs", run_fields,
                   INPUT_CSV
                   "started,floor_ns,failed,translated,anec,standing,reason,detail,simulated"},
    [FLAT_FINDINGS] = {"findings", finding_fields,
                       INPUT_CSV "topic,cout,cin_off,cin_on,kind,route,dialect,protocol,scheduled,"
                                 "off_value,on_value,ratio,low,high,counts,reason,simulated"},
    [FLAT_SAMPLES] = {"samples", sample_fields,
                      "input,scan,arm,role,kind,cout,cin,round,call,ns,simulated"},
};

static void fill_record(FlatTable table, const Line *line, Record *record)
{
    record_begin(record, NULL);
    tables[table].fields(record, line);
    record_bool(record, "simulated", line->input->simulated);
}

static void write_line(FlatTable table, const Line *line, FlatText *out)
{
    JsonWriter json = json_writer(&out->jsonl, 0);
    Record record;

    fill_record(table, line, &record);
    record_write_csv(&record, &out->order, &out->csv);
    record_write_json(&record, NULL, &json);
    buf_add_char(&out->jsonl, '\n');
}

const char *flat_table_name(FlatTable table)
{
    return tables[table].name;
}

void flat_header(FlatTable table, FlatText *out)
{
    const Fleet fleet = {.hosts.items = &(Platform){0}, .row_keys.items = &(RowKey){0}};
    const Line blank = {.fleet = &fleet,
                        .input = &(Input){0},
                        .finding = &(Finding){.status = STATUS_SET_ASIDE},
                        .arm = &(Arm){0}};

    Record record;

    fill_record(table, &blank, &record);
    out->order = record_write_csv_header(&record, tables[table].released_csv, &out->csv);
}

/* A role is the submitter's text, of any length, and would be repeated for every sample. */
static const char *known_role(const char *role)
{
    static const char *const roles[] = {"control", "probe", "fix", "point", "floor"};
    return !role || text_index(role, roles, COUNT_OF(roles)) >= 0 ? role : "other";
}

static void write_samples(Line *line, FlatText *out)
{
    line->role = known_role(line->arm->role);
    for (line->round = 1; line->round <= line->arm->round_count; line->round++) {
        const Round *round = &line->arm->rounds[line->round - 1];

        for (line->call = 1; line->call <= round->sample_count; line->call++) {
            line->ns = round->samples_ns[line->call - 1];
            write_line(FLAT_SAMPLES, line, out);
        }
    }
}

void flat_lines(FlatTable table, const Fleet *fleet, const Input *input, const Run *run,
                FlatText *out)
{
    Line line = {.fleet = fleet, .input = input, .id = id_format(&input->id)};
    const PublicKey *key = fleet_key(fleet, input->machine);

    if (input->type == INPUT_BUNDLE)
        line.machine = signature_key_format(key);
    else
        text_to_hex(line.machine.text, key->bytes, sizeof key->bytes);

    if (table == FLAT_RUNS)
        write_line(table, &line, out);
    for (size_t i = 0; table == FLAT_FINDINGS && i < input->finding_count; i++) {
        line.finding = &fleet->findings.items[input->first_finding + i];
        write_line(table, &line, out);
    }
    for (uint32_t s = 0; table == FLAT_SAMPLES && run && s < run->scan_count; s++) {
        for (uint32_t a = 0; a < run->scans[s].arm_count; a++) {
            line.scan_number = s + 1;
            line.arm_number = a + 1;
            line.arm = &run->scans[s].arms[a];
            write_samples(&line, out);
        }
    }
}
