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
    char text[32] = "";

    if (value[0])
        snprintf(text, sizeof text, "%s %s", label, value);
    record_text(record, name, text);
}

static void input_fields(Record *record, const Line *line)
{
    const Platform *host = fleet_host(line->fleet, line->input);

    record_text(record, "input", line->id.text);
    record_text(record, "machine", line->machine.text);
    record_text(record, "source", source_name((Source)line->input->source));
    record_text(record, "chip", host->chip);
    record_uint(record, "ane_cores", host->ane_cores);
    labelled(record, "os_version", "macOS", host->os.version);
    labelled(record, "os_build", "build", host->os.build);
}

static void run_fields(Record *record, const Line *line)
{
    const Input *input = line->input;
    const bool aside = input->status == STATUS_SET_ASIDE;

    input_fields(record, line);
    record_text(record, "started",
                input->type == INPUT_BUNDLE ? timestamp_format(input->started_s).text : NULL);
    record_fixed(record, "floor_ns", input->floor_ns, 1);
    record_bool(record, "failed", input->failed);
    record_bool(record, "translated", input->translated);
    record_text(record, "anec",
                input->probed ? compiler_flag_name((CompilerFlag)input->anec) : NULL);
    record_text(record, "standing", status_name((InputStatus)input->status));
    record_text(record, "reason", aside ? fleet_text(line->fleet, input->reason) : NULL);
    record_text(record, "detail", aside ? fleet_text(line->fleet, input->detail) : NULL);
}

static void finding_fields(Record *record, const Line *line)
{
    static const char *const topics[] = {"pair",   "fix",     "point", "window",
                                         "energy", "refused", "none"};
    const Finding *finding = line->finding;
    const Experiment *experiment = &line->fleet->row_keys.items[finding->row_key].experiment;
    const int decimals = experiment->topic == TOPIC_ENERGY ? FINE_DECIMALS : 1;

    input_fields(record, line);
    record_text(record, "topic", topics[experiment->topic]);
    fields_experiment(record, experiment);
    record_fixed(record, "off_value", finding->figures.off, decimals);
    record_fixed(record, "on_value", finding->figures.on, decimals);
    record_fixed(record, "ratio", finding->figures.ratio, FINE_DECIMALS);
    record_fixed(record, "low", finding->figures.low, RATIO_DECIMALS);
    record_fixed(record, "high", finding->figures.high, RATIO_DECIMALS);
    record_bool(record, "counts", fleet_counts(line->fleet, finding));
    record_text(
        record, "reason",
        fleet_text(line->fleet, line->input->reason ? line->input->reason : finding->reason));
}

static void sample_fields(Record *record, const Line *line)
{
    record_text(record, "input", line->id.text);
    record_uint(record, "scan", line->scan_number);
    record_uint(record, "arm", line->arm_number);
    record_text(record, "role", line->role);
    record_text(record, "kind", kind_name(line->arm->shape.kind));
    record_uint(record, "cout", line->arm->shape.cout);
    record_uint(record, "cin", line->arm->shape.cin);
    record_uint(record, "round", line->round);
    record_uint(record, "call", line->call);
    record_uint(record, "ns", (uint64_t)line->ns);
}

static const struct {
    const char *name;
    void (*fields)(Record *record, const Line *line);
} tables[] = {
    [FLAT_RUNS] = {"runs", run_fields},
    [FLAT_FINDINGS] = {"findings", finding_fields},
    [FLAT_SAMPLES] = {"samples", sample_fields},
};

static void write_record(FlatTable table, RecordForm form, const Line *line, Buf *out)
{
    JsonWriter json = json_writer(out, 0);
    Record record = record_begin(form, &json);

    tables[table].fields(&record, line);
    record_bool(&record, "simulated", line->input->simulated);
    record_end(&record);
}

static void write_line(FlatTable table, const Line *line, FlatText *out)
{
    write_record(table, RECORD_CSV, line, &out->csv);
    write_record(table, RECORD_JSON, line, &out->jsonl);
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

    write_record(table, RECORD_CSV_HEADER, &blank, &out->csv);
}

/* A role is the submitter's text, of any length, and would be repeated for every sample. */
static const char *known_role(const char *role)
{
    static const char *const roles[] = {"control", "probe", "fix", "point", "floor"};
    return !role || text_index(role, roles, COUNT_OF(roles)) >= 0 ? role : "other";
}

static void write_samples(Line *line, FlatText *out)
{
    const cJSON *round, *sample;

    line->role = known_role(line->arm->role);
    line->round = 0;
    cJSON_ArrayForEach(round, line->arm->ns) {
        line->round++;
        line->call = 0;
        cJSON_ArrayForEach(sample, round) {
            line->call++;
            line->ns = sample->valuedouble;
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
