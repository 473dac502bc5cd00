"""Traces that others wrote, against their baselines and TraceEvent."""

import gzip
import os
import re
import struct
import uuid
import zipfile
from pathlib import Path

import pytest

import tracing
from product import PUBLIC_FILES, SAMPLE, envelope, error, result, warning_codes

TRACES = PUBLIC_FILES / "traces"
public = pytest.mark.skipif(not TRACES.is_dir(), reason="the public traces are not in ../shared/data")
CORE_3 = "eventpipe-dotnetcore3.0-win-x64-objver4.nettrace"
CORE_5 = "eventpipe-dotnetcore5.0-win-x64-arraytypes.nettrace"


def unpacked(name: str, folder: Path) -> Path:
    if (TRACES / name).exists():
        return TRACES / name
    with zipfile.ZipFile(TRACES / f"{name}.zip") as archive:
        return Path(archive.extract(archive.namelist()[0], folder))


def counts_of(trace: Path) -> dict[str, int]:
    return {f"{c['provider']}/{c['name']}": c["count"] for c in result("trace", "events", trace, "--top", 1)["counts"]}


@public
@pytest.mark.parametrize("name", [CORE_3, CORE_5, "activity.nettrace", "jit.nettrace"])
def test_nettrace_equals_trace_event(name, tmp_path):
    trace = unpacked(name, tmp_path)
    oracle = tracing.ask_trace_event(trace, "events", "gc", "jit", "alloc", "samples")
    assert tracing.assert_same_events(trace, oracle["events"]["events"]) > 10_000
    tracing.assert_same_collections(result("trace", "gc", trace)["collections"], oracle["gc"])
    allocations = result("trace", "alloc", trace, "--stacks", 0)
    assert tracing.our_allocations(allocations) == tracing.their_allocations(oracle["alloc"])
    result("trace", "stacks", trace, "--mode", "wall", "--folded", tmp_path / "folded")
    assert tracing.folded_stacks(tmp_path / "folded") == tracing.their_samples(oracle["samples"], True)
    assert result("trace", "jit", trace)["jit_ms"] == pytest.approx(sum(m["jit_ms"] for m in oracle["jit"]))
    if name == CORE_3:
        assert (len(oracle["gc"]), allocations["samples"]) == (478, 35_458)


@public
@pytest.mark.parametrize("name", [CORE_3, CORE_5])
def test_nettrace_counts_equal_the_baseline(name):
    baseline = (TRACES / f"{name}.baseline.txt").read_text("utf-8-sig")
    theirs = {event: int(count) for event, count in re.findall(r"^([^,\n]+), (\d+), <Event", baseline, re.MULTILINE)}
    ours = counts_of(TRACES / f"{name}.zip")
    # The baselines leave out IL maps and the rundown of methods, and give both events on memory pressure one name.
    ours = {
        event: count
        for event, count in ours.items()
        if not event.endswith(("DCStopVerbose", "MapDCStop", "ILToNativeMap")) or event in theirs
    }
    if pressure := sum(ours.pop(event) for event in list(ours) if event.endswith("MemoryPressure")):
        ours[f"{tracing.RUNTIME}/GC"] = pressure
    assert ours == theirs


def shown_as(value, text: str) -> bool:
    """The baselines group digits, pad addresses and cut long values short."""
    if re.fullmatch(r"\d\d/\d\d/\d\d .*", text):
        return value.startswith("20" + text.rstrip(".").replace("/", "-").replace(" ", "T"))
    if re.fullmatch(r"-?[\d,]+|0x[\da-f]+", text):
        return tracing.same_value(value, int(text.replace(",", ""), 0))
    return str(value).startswith(text[:-3]) if text.endswith("...") else str(value) == text


@public
@pytest.mark.parametrize("name", ["gcevents", "primitive-types"])
def test_etl_equals_the_baseline(name):
    trace, baseline = TRACES / f"{name}.etl.zip", (TRACES / f"{name}.baseline.txt").read_text("utf-8-sig")
    assert counts_of(trace) == {event: int(n) for event, n in re.findall(r"^COUNT (.+):(\d+)$", baseline, re.MULTILINE)}
    # These are flags and enumerations that heaproot shows as numbers.
    labelled = {"Sku", "StartupMode", "GlobalMechanisms", "PauseMode", "CompactMechanisms", "ExpandMechanisms"}
    labelled |= {"BucketKind", "Type"}
    # TraceEvent reads only the low byte of a SYSTEMTIME's milliseconds.
    baseline = re.sub(r"(system_time_type=[^.]*)\.\d\d", r"\1", baseline)
    ours, compared = tracing.events_of(trace), 0
    for time, event, rest in re.findall(r"^EVENT ([\d,.]+): (.+?) (PID=.*)$", baseline, re.MULTILINE):
        fields = dict(re.findall(r"(\w+)=(.*?);", rest))
        (our, *_) = [e for e in ours if f"{e['provider']}/{e['name']}" == event]
        ours.remove(our)
        assert our["time_ms"] == pytest.approx(float(time.replace(",", "")), abs=0.001)
        assert (our["pid"], our["thread"]) == (int(fields["PID"]), int(fields["TID"]))
        for field in our["payload"].keys() & fields.keys() - labelled:
            assert shown_as(our["payload"][field], fields[field]), (event, field, our["payload"][field], fields[field])
            compared += 1
    assert compared > 70


@public
def test_etl_collections_and_allocations():
    trace = TRACES / "gcevents.etl.zip"
    first, second = result("trace", "gc", trace)["collections"]
    assert (first["generation"], first["reason"], second["generation"]) == (1, "Induced", 2)
    assert (first["after_bytes"], first["promoted_bytes"]) == (657_192, 310_952)
    assert result("trace", "alloc", trace, "--process", 179596)["samples"] == 12
    assert "179596" in error("trace", "alloc", trace, "--process", "Shop", status=2)["message"]


@public
def test_packed_and_cut_off_files(tmp_path):
    etl = unpacked("gcevents.etl", tmp_path).read_bytes()
    (tmp_path / "packed").write_bytes(gzip.compress(etl))
    assert result("trace", "gc", tmp_path / "packed")["count"] == 2
    for size in (4 * 65_536, 4 * 65_536 + 3_000):
        (tmp_path / "cut").write_bytes(etl[:size])
        answer = envelope("trace", "events", tmp_path / "cut")
        assert warning_codes(answer) == {"truncated"} and 10 < answer["result"]["matched"] < 70
    (tmp_path / "cut").write_bytes((TRACES / f"{CORE_3}.zip").read_bytes()[:400_000])
    answer = envelope("trace", "gc", tmp_path / "cut")
    assert warning_codes(answer) == {"truncated"} and 0 < answer["result"]["count"] < 478


def test_what_is_not_a_trace(tmp_path):
    for content, code in [
        (b"", "unknown_format"),
        (b"plain text", "unknown_format"),
        (b"Nettrace\x14\0\0\0!Fast", "truncated"),
        (b"Nettrace" + struct.pack("<III", 0, 7, 0), "unsupported_version"),
    ]:
        (tmp_path / "input").write_bytes(content)
        assert error("trace", "gc", tmp_path / "input")["code"] == code
    assert error("trace", "gc", tmp_path / "absent")["code"] == "not_found"
    assert "holds no events" in error("diff", *SAMPLE, "--trace", SAMPLE[0].with_name("shop-v1.hrsnap"))["message"]


def version_6_trace(located: bool = False) -> bytes:
    """No runtime streams this version yet; it is what `dotnet-trace collect-linux` writes. Numbers stay below 128."""

    def text(value: str) -> bytes:
        return bytes([len(value)]) + value.encode()

    def sized(content: bytes) -> bytes:
        return struct.pack("<H", len(content)) + content

    def fields(*named: tuple[str, bytes]) -> bytes:
        return struct.pack("<H", len(named)) + b"".join(sized(text(name) + kind) for name, kind in named)

    def block(kind: int, content: bytes) -> bytes:
        return struct.pack("<I", kind << 24 | len(content)) + content

    def row(thread: int, sequence: int, time: int, labels: int, payload: bytes) -> bytes:
        header = struct.pack("<IIQQIIQII", 1, sequence, thread, thread, 0, 0, time, labels, len(payload))
        return struct.pack("<I", len(header + payload)) + header + payload

    schema = fields(("count", b"\x15"), ("pair", b"\x16\x07\x02\x00"), ("items", b"\x13\x01" + fields(("id", b"\x09"))))
    payload = b"\x05" + struct.pack("<hhHii", -1, 2, 2, 10, 20)
    labels = b"\x81" + uuid.UUID(int=0xABCDEF << 100).bytes_le
    if located:
        schema = fields(("sizes", b"\x18\x07"), ("name", b"\x19\x17"), ("last", b"\x06"))
        payload = struct.pack("<HHHHB", 5, 4, 13, 4, 9) + struct.pack("<hh", -1, 2) + b"cart"
        labels = b"\x07\x01\x8a\x03"  # The opcode Start, and version 3.
    events = struct.pack("<HHQQ", 20, 0, 10, 30) + row(1, 1, 30, 1, payload) + row(2, 1, 10, 0, payload)
    compressed = struct.pack("<HHQQ", 20, 1, 40, 40) + bytes([0x87, 1, 3, 2, 0, 2, 40, len(payload)]) + payload
    return b"".join(
        [
            b"Nettrace" + struct.pack("<III", 0, 6, 0),
            block(1, struct.pack("<8HQQII", 2025, 1, 4, 2, 3, 4, 5, 0, 0, 1000, 8, 0)),
            block(3, sized(b"") + sized(b"\x01" + text("Shop") + b"\x07" + text("Sale") + schema + sized(b"\x08\x04"))),
            block(6, sized(bytes([1, 2, 50, 3, 51])) + sized(bytes([2, 2, 50, 3, 52]))),
            block(8, struct.pack("<II", 1, 1) + labels),
            block(2, events),
            block(2, compressed),
            block(4, struct.pack("<QII", 50, 0, 0)),
            block(0, b""),
        ]
    )


def test_version_6_labels_override_metadata_and_located_arrays_have_values(tmp_path):
    (tmp_path / "six").write_bytes(version_6_trace(located=True))
    events = tracing.events_of(tmp_path / "six")
    assert [event["name"] for event in events] == ["Sale", "Sale/Start", "Sale"]
    assert events[0]["payload"] == {"sizes": [-1, 2], "name": "cart", "last": 9}


PERFVIEW_INPUTS = Path(os.environ.get("HEAPROOT_PERFVIEW_INPUTS") or TRACES)


@pytest.mark.parametrize("name", ["net.4.5.2.x64", "net.4.5.2.x86"])
def test_kernel_samples_exceptions_and_waits_equal_the_baselines_of_trace_event(name):
    trace = PERFVIEW_INPUTS / f"{name}.etl.zip"
    if not trace.exists():
        pytest.skip("HEAPROOT_PERFVIEW_INPUTS does not name the inputs of TraceEvent's tests")
    baseline = (PERFVIEW_INPUTS / f"{name}.baseline.txt").read_text("utf-8-sig")
    counts = {event: int(count) for event, count in re.findall(r"^COUNT [^/]*/(.*):(\d+)", baseline, re.MULTILINE)}
    profile = envelope("trace", "stacks", trace)["result"]
    assert sum(process["count"] for process in profile["processes"]) == counts["PerfInfo/Sample"]
    assert "Test.Program.Main" in [node["name"] for node in profile["call_tree"]]
    assert envelope("trace", "exceptions", trace)["result"]["count"] == counts["Exception/Start"]
    assert envelope("trace", "contention", trace)["result"]["count"] == counts.get("Contention/Start", 0)
    assert "no_context_switches" in warning_codes(envelope("trace", "stacks", trace, "--mode", "wall"))


def test_version_6_equals_trace_event(tmp_path):
    trace = tmp_path / "six.nettrace"
    trace.write_bytes(version_6_trace())
    oracle = tracing.ask_trace_event(trace, "events")["events"]
    assert tracing.assert_same_events(trace, oracle["events"]) == 9
    assert envelope("trace", "events", trace)["result"]["trace"]["lost_events"] == oracle["lost"] == 2
    assert tracing.events_of(trace)[0]["payload"] == {"count": 5, "pair": [-1, 2], "items": [{"id": 10}, {"id": 20}]}
