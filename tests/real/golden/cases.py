"""The commands whose answers are pinned, by the name of their case. inputs.py explains the files that they read.

Most read the small heap, before.*, so that a build without optimisation can run them all.
"""

PAIR = "before.hrsnap after.hrsnap"
SAMPLES = "before-sample.hrsnap after-sample.hrsnap"
# Ten leaks of fixtures/Leaks in one process, over three rounds.
LEAKS = "leaks-0.hrsnap leaks-1.hrsnap leaks-2.hrsnap leaks-3.hrsnap"
JSON = "--also out.json"
EVERY_FORMAT = f"{JSON} --also out.csv --also out.md --also out.html"
GATE_FORMATS = f"{EVERY_FORMAT} --also out.xml --also out.sarif"

TRACE = "traced.nettrace"
TRACED_PAIR = "traced-before.hrsnap traced-after.hrsnap"
TRACED_MAIN_THREAD = 14145

# In after.core.
QUOTES = "0x7f792dc09628"
# In zoo.dmp.
ZOO_OBJECTS = {
    "string": "0x3920008",
    "numbers": "0x39222c8",
    "struct-array": "0x7f8dddc0ae70",
    "grid": "0x7f8dddc0c4a8",
    "struct-field": "0x7f8dddc0e020",
    "boxed": "0x7f8dddc0e6e8",
    "collection": "0x7f8dddc410e0",
    "async": "0x7f8dddc0ecc8",
    "two-roots": "0x7f8dddc89c58",
    "dependent": "0x7f8dddc88708",
    "finalizable": "0x7f8dddc8a250",
    "thread-static": "0x7f8dddc809f0",
    "emitted": "0x7f8dddc7d570",
    "non-ascii": "0x7f8dddc0ef08",
    "garbage": "0x7f8ddb800598",
    "interior": "0x7f8dddc0dcf1",
}

CASES: dict[str, list[str]] = {}


def case(name: str, *commands: str) -> None:
    assert name not in CASES
    CASES[name] = list(commands)


COMMANDS = (
    "diff check soak triage info types dominators paths object items objects search explore query threads ps collect "
    "watch convert mcp"
)
case("help-main", "--help", "--version", "")
for command in [*COMMANDS.split(), "generate", "layout", "layout show", "layout derive", "trace"]:
    case(f"help-{command.replace(' ', '-')}", f"{command} --help")
TRACE_COMMANDS = "collect gc alloc stacks jit events counters requests exceptions contention"
for command in TRACE_COMMANDS.split():
    case(f"help-trace-{command}", f"trace {command} --help")
for what in ["man", "bash", "zsh"]:
    case(f"generate-{what}", f"generate {what}")

case("info-core", f"info before.core {EVERY_FORMAT}")
case("info-compressed", f"info shop-before.core.zst {JSON}")
case("info-minidump", f"info zoo.dmp {JSON}")
case("info-snapshot-v1", f"info shop-v1.hrsnap {JSON}")
case("info-snapshot-v2", f"info shop-v2.hrsnap {JSON}")
case("info-sample", f"info after-sample.hrsnap {JSON}")
case("info-gcdump", f"info before.gcdump {JSON}")
case("info-cut-off", "info cut.core --format json", "info salvaged.core", "info half.core", "info cut.dmp")

case("types-default", "types after.core")
case("types-formats", f"types before.hrsnap --top 6 {EVERY_FORMAT}")
case("types-garbage", f"types before.core --all --top 6 {JSON}", "types before.hrsnap --all --sort count")
case("types-sorted", "types before.hrsnap --sort count", "types before.hrsnap --sort retained")
case("types-pattern", f"types before.hrsnap --type 'Shop.*' {JSON}", "types before.hrsnap --type 'dictionary<,>'")
case("types-no-match", f"types before.hrsnap --type CartSesion {JSON}")
case("types-minidump", "types zoo.dmp --format csv")
case("types-snapshot-v1", "types shop-v1.hrsnap")
case("types-sample", f"types after-sample.hrsnap --top 6 {JSON}")
case("types-gcdump", f"types before.gcdump --top 6 {JSON}")
case("types-cut-off", "types cut.core --top 6 --format json", "types salvaged.core --top 6", "types cut.dmp --top 6")
case("types-format-options", *(f"types shop-v2.hrsnap --top 1 {how}" for how in ["--format md", "-o out.csv", "-o -"]))

case("dominators-default", "dominators after.core")
case("dominators-formats", f"dominators before.hrsnap {EVERY_FORMAT}")
case("dominators-limits", "dominators before.hrsnap --depth 2 --top 2", "dominators before.hrsnap --min-size 1KB")
case("dominators-minidump", "dominators zoo.dmp --min-size 200 --top 0", "dominators zoo.hrsnap --format json")
case("dominators-minidump-whole", "dominators zoo.hrsnap --min-size 0 --format csv --also out.html")
case("dominators-sample", f"dominators after-sample.hrsnap {JSON}")
case("dominators-gcdump", "dominators before.gcdump")
case("dominators-cut-off", "dominators cut.core", "dominators salvaged.core")

case("paths-type", "paths after.core --type CartSession")
case("paths-type-formats", f"paths before.hrsnap --type 'byte[]' --top 4 {EVERY_FORMAT}")
case("paths-type-strings", "paths before.hrsnap --type string")
case("paths-type-minidump", "paths zoo.dmp --type 'Zoo.*' --top 0")
case("paths-type-minidump-whole", f"paths zoo.hrsnap --type '*' --top 0 {JSON}")
case("paths-type-sample", f"paths after-sample.hrsnap --type Quote {JSON}")
case("paths-type-gcdump", f"paths before.gcdump --type CartSession {JSON}")
case("paths-type-no-match", f"paths before.hrsnap --type Qoute {JSON}")
case("paths-address-formats", f"paths after.hrsnap --address {QUOTES} {EVERY_FORMAT}")
for kind in ["two-roots", "dependent", "finalizable", "thread-static", "emitted", "garbage", "interior"]:
    case(f"paths-address-{kind}", f"paths zoo.hrsnap --address {ZOO_OBJECTS[kind]} {JSON}")
case("paths-type-async", "paths zoo.hrsnap --type 'async Zoo.Shapes.WaitAsync'")

case("object-formats", f"object after.core {QUOTES} {EVERY_FORMAT}")
case("items-formats", f"items after.core QuoteService._byRequest --top 3 --skip 2 --show-values {EVERY_FORMAT}")
case("items-handlers", f"items after.core PriceFeed.PriceChanged --top 2 {JSON}")
case("objects-formats", f"objects after.core --type Quote --top 3 {EVERY_FORMAT}")
case("objects-groups", f"objects after.core --type string --group-by holder --top 4 {JSON}")
case("search-formats", f"search after.core quote --top 3 --show-values {EVERY_FORMAT}")
case("dominators-from", f"dominators after.core --from {QUOTES} {JSON}")
case("object-snapshot", f"object zoo.hrsnap {ZOO_OBJECTS['collection']} --top 1 {JSON}")
case("object-hidden-values", f"object zoo.dmp {ZOO_OBJECTS['string']} {JSON}")
for kind, address in ZOO_OBJECTS.items():
    case(f"object-{kind}", f"object zoo.dmp {address} --show-values --top 8 {JSON}")

case("diff-default", "diff before.core after.core")
case("diff-formats", f"diff {PAIR} {EVERY_FORMAT}")
case("diff-limits", f"diff {PAIR} --top 1 --threads 1", f"diff {PAIR} --min-size 1 --threads 3")
case("diff-unchanged", f"diff before.hrsnap before.hrsnap {JSON}")
case("diff-wrong-order", f"diff after.hrsnap before.hrsnap {JSON}")
case("diff-series-formats", f"diff {PAIR} after.hrsnap {EVERY_FORMAT}")
case("diff-series-irregular", f"diff {SAMPLES} {SAMPLES} {JSON}")
case("diff-series-steady", f"diff {LEAKS}", f"diff {LEAKS} --top 2 --format json")
case("diff-old-snapshots", f"diff shop-v1.hrsnap shop-v2.hrsnap after-sample.hrsnap {JSON}")
case("diff-sample", f"diff before.hrsnap after-sample.hrsnap {JSON}")
case("diff-sample-error-bound", f"diff zoo.hrsnap zoo-sample.hrsnap {JSON}")
case("diff-gcdump", f"diff before.gcdump after.gcdump {JSON}")
case("diff-gcdump-and-dump", "diff before.gcdump before.hrsnap --min-size 1")
case("diff-different-programs", "diff before.hrsnap zoo.dmp --min-size 1 --top 0")
case("diff-different-programs-whole", "diff before.hrsnap zoo.hrsnap --min-size 1 --format json")
case("diff-cut-off", f"diff cut.core after-sample.hrsnap {JSON}")

case("check-pass-formats", f"check before.hrsnap before.hrsnap {GATE_FORMATS}")
case("check-leak-formats", f"check {PAIR} {GATE_FORMATS}")
case("check-inconclusive-formats", f"check cut.core before.hrsnap {GATE_FORMATS}")
case("check-unreadable-input", f"check before.hrsnap absent.core {JSON}")
case("check-dumps", "check before.core after.core --no-live CartSession --max-growth 50MB")
case("check-allowances-formats", f"check {PAIR} --budget allowances.toml {GATE_FORMATS}")
case("check-limits-formats", f"check {PAIR} --budget limits.toml {GATE_FORMATS}")
case(
    "check-flags",
    f"check {PAIR} --max-growth-per-round 30MB --max-root-growth 1MB --max-sustained-growth 1MB"
    " --max-type-growth Quote=1KB --max-namespace-growth Shop=1GB --max-instances CartSession=5"
    f" --allow 'PriceFeed.PriceChanged=Known' {JSON}",
)
case("check-one-input", f"check before.hrsnap --no-live Quote --max-instances 'Shop.*=9000' {JSON}")
case("check-draft", f"check {PAIR} --write-budget draft.toml", f"check {SAMPLES} --budget draft.toml {JSON}")
case("check-draft-with-limits", f"check {SAMPLES} --max-growth 1MB --max-instances Quote=30000 --write-budget a.toml")
case("check-draft-minidump", "check before.hrsnap zoo.hrsnap --max-root-growth 100 --write-budget draft.toml")
case("check-series-steady", f"check {LEAKS}", f"check {LEAKS} --write-budget draft.toml -o out.txt")
case("check-series-plateau", f"check {SAMPLES} after-sample.hrsnap after-sample.hrsnap {JSON}")
case("check-series-last-round", f"check before-sample.hrsnap before-sample.hrsnap {SAMPLES} {JSON}")
case("check-sample-error-bound", "check before.hrsnap zoo-sample.hrsnap --max-root-growth 20KB --top 0")
case("check-gcdump", f"check before.gcdump --no-live CartSession --no-live Absent {JSON}")
case("check-minidump-survivors", "check zoo.dmp --no-live 'Zoo.Markers.*' --top 0")
case("check-to-file", "check shop-v2.hrsnap --no-live Quote -o out.txt")
case(
    "check-bad-budgets",
    *(f"check {SAMPLES} --budget {name}.toml" for name in ["misspelt", "no-reason", "unquoted", "absent"]),
    *(f"check {SAMPLES} {flag}" for flag in ["--no-live CartSesion", "--allow NoReason", "--max-instances Quote"]),
    f"check {SAMPLES} --write-budget limits.toml",
    "check before.hrsnap",
)

case("triage-default", "triage after.core")
case("triage-formats", f"triage before.core {EVERY_FORMAT}")
case("triage-snapshot", f"triage after.hrsnap {JSON}")
case("triage-minidump", f"triage zoo.dmp {JSON}")
case("triage-values", f"triage zoo.dmp --show-values --top 1 {JSON}")
case("triage-sample", f"triage after-sample.hrsnap {JSON}")
case("triage-many-leaks", "triage leaks-3.hrsnap --top 0")
case("triage-gcdump", f"triage before.gcdump {JSON}")
case("triage-cut-off", f"triage cut.core {JSON}", "triage half.core", "triage cut.dmp")
case("triage-salvaged", f"triage salvaged.core {JSON}")

case("threads-minidump-formats", f"threads zoo.dmp {EVERY_FORMAT}")
case("threads-core", f"threads before.core {JSON}")

BY_TYPE = (
    '"SELECT t.name, COUNT(*) AS n, SUM(o.size), AVG(o.size), MAX(o.entries) FROM objects o'
    ' JOIN types t ON t.id = o.type_id WHERE o.live GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT 5"'
)
case(
    "query-formats",
    f"query before.hrsnap {BY_TYPE} {JSON} --also out.md --also out.html",
    f"query before.hrsnap {BY_TYPE} --format csv",
    f"query before.hrsnap {BY_TYPE} -o out.jsonl",
)
for table in ["objects", "types", "refs", "roots"]:
    case(f"query-minidump-{table}", f"query zoo.dmp 'SELECT * FROM {table}' --format csv")
case("query-more-rows", f"query before.hrsnap 'SELECT * FROM objects WHERE entries > 0' --top 2 {JSON}")
case("query-cells", f"query shop-v2.hrsnap \"SELECT NULL, 1.5, x'00ff', '=1+1', 'a|b<c>'\" {JSON} --also out.md")
case("query-sample", "query after-sample.hrsnap 'SELECT * FROM objects WHERE count > 100'")
case("query-warnings", "query cut.core 'SELECT * FROM warnings'")
case(
    "query-values",
    "query zoo.dmp \"SELECT id, substr(contents(id), 1, 40), field(id, '_size') FROM objects"
    " WHERE contents(id) IS NOT NULL OR field(id, '_size') IS NOT NULL\" --show-values --format csv",
)
case(
    "query-mistakes",
    *(f"query before.core '{sql}'" for sql in ["SELECT sise FROM objects", "DELETE FROM roots", "SELECT contents(1)"]),
)

case("convert-formats", f"convert before.core -o new.hrsnap {EVERY_FORMAT}", "types new.hrsnap --top 3")
case("convert-sample", f"convert zoo.dmp -o new.hrsnap --sample 300 {JSON}", "dominators new.hrsnap --min-size 2KB")
case("convert-gcdump", "convert zoo.dmp -o new.gcdump", "paths new.gcdump --type 'Zoo.Markers.*' --top 0")
case("convert-sqlite", "convert zoo.dmp -o new.sqlite")
case(
    "convert-mistakes",
    "convert before.hrsnap",
    "convert before.hrsnap -o new.zip",
    "convert before.hrsnap -o before.hrsnap",
    "convert after-sample.hrsnap -o new.hrsnap --sample 10",
)

case("layout-show-formats", f"layout show before.core {EVERY_FORMAT}")
case("layout-show-minidump", "layout show zoo.dmp")
case("layout-from-file", "types before.core --layout right-layout.json --top 2")
case("layout-mismatch", "layout show before.core --layout wrong-layout.json")
case(
    "layout-mistakes",
    "types before.core --layout old-layout.json",
    "types before.core --layout misspelt-layout.json",
    "layout show shop-v2.hrsnap",
    "layout derive limits.toml",
)

case("trace-gc-default", "trace gc traced.nettrace.zst")
case("trace-gc-formats", f"trace gc {TRACE} --top 4 {EVERY_FORMAT}")
case("trace-alloc-default", f"trace alloc {TRACE}")
case("trace-alloc-formats", f"trace alloc {TRACE} --top 3 --stacks 2 {EVERY_FORMAT}")
case("trace-alloc-exports", f"trace alloc {TRACE} --type 'Receipt<>' --speedscope out.json --folded out.folded")
case("trace-stacks-default", f"trace stacks {TRACE}")
case("trace-stacks-formats", f"trace stacks {TRACE} --top 4 {EVERY_FORMAT}")
case("trace-stacks-wall", f"trace stacks {TRACE} --mode wall --thread {TRACED_MAIN_THREAD} --top 5")
case("trace-stacks-exports", f"trace stacks {TRACE} --top 1 --speedscope out.json --folded out.folded")
case("trace-jit-default", f"trace jit {TRACE}")
case("trace-jit-formats", f"trace jit {TRACE} --top 3 --process Traced {EVERY_FORMAT}")
case("trace-events-default", f"trace events {TRACE}")
case(
    "trace-events-formats",
    f"trace events {TRACE} --provider Traced --top 12 {JSON} --also out.md --also out.html",
    f"trace events {TRACE} --provider Traced --top 12 --format csv",
    f"trace events {TRACE} --provider Traced --top 12 --format jsonl",
)
case("trace-events-whole", f"trace events {TRACE} --show-values --format jsonl")
case("trace-events-counters", f"trace events {TRACE} --name EventCounters --text gc-heap-size --format jsonl")
case(
    "trace-events-filters",
    f"trace events {TRACE} --activity //1/2 --provider Traced",
    f"trace events {TRACE} --text request=3",
    f"trace events {TRACE} --name 'GC/St*' --from 100 --to 0.3s --thread {TRACED_MAIN_THREAD} --top 4",
    f"trace events {TRACE} --name Absent",
)
case("trace-events-values", *(f"trace events {TRACE} --name ProcessInfo{flag}" for flag in ["", " --show-values"]))
for view in ["requests", "exceptions", "contention"]:
    case(f"trace-{view}-default", f"trace {view} {TRACE} {JSON}")
case("trace-cut-off", *(f"trace {what} cut.nettrace --top 2" for what in ["gc", "alloc", "stacks", "jit"]))
case(
    "trace-mistakes",
    "trace gc shop-v2.hrsnap --format json",
    f"trace gc {TRACE} --process absent",
    f"trace stacks {TRACE} --mode idle",
    f"trace alloc {TRACE} --type Absent",
    f"types {TRACE}",
    f"info {TRACE}",
    "trace collect",
    "trace counters",
)
case("diff-trace-formats", f"diff {TRACED_PAIR} --trace {TRACE} --top 3 {EVERY_FORMAT}")
case("diff-trace-other-program", f"diff {SAMPLES} --trace {TRACE} --trace-process Traced")
case("triage-trace-formats", f"triage traced-after.hrsnap --trace {TRACE} {EVERY_FORMAT}")

case("mcp-trace", "mcp --show-values < mcp-trace.jsonl")
case("mcp-tools", "mcp < mcp-list.jsonl")
case("mcp-tools-all-allowed", "mcp --allow-attach --allow-write --show-values < mcp-list.jsonl")
case("mcp-questions", "mcp < mcp-questions.jsonl")
case("mcp-diff-and-check", "mcp < mcp-series.jsonl")
case("mcp-long-reply", "mcp --max-reply 4KB < mcp-long-reply.jsonl")
case("mcp-refusals", "mcp < mcp-refusals.jsonl")

case(
    "errors-usage",
    "dif",
    "types",
    "types before.hrsnap --tpo 3",
    "types before.hrsnap --top many --format json",
    "types before.hrsnap --sort name",
    "types before.hrsnap --all --sort retained",
    "types before.hrsnap --format sarif",
    "types before.hrsnap --also out.pdf",
    "types before.hrsnap --binaries absent",
    "diff before.hrsnap",
    "dominators before.hrsnap --min-size huge",
    "paths before.hrsnap",
    "object before.hrsnap nowhere",
    "object before.hrsnap 0x10 --format json",
    "generate fish",
    "collect",
    "watch",
    "soak",
)
case(
    "errors-input",
    "types absent.core --format json",
    "types .",
    "types limits.toml --format json",
    "types stub.core --format json",
    "types cut.hrsnap --format json",
    "threads shop-v2.hrsnap",
    "types shop-v2.hrsnap -o absent/out.txt",
)
