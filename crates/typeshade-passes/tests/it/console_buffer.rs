//! Rule 6.11 and Rule 11.9: the console buffer holds the events that a sink would get.

use typeshade_console::{Decoded, Event, HEADER_WORDS, SiteTable, decode_console};
use typeshade_diagnostics::Code;
use typeshade_ir::{Module, Sugar};
use typeshade_oracle::Oracle;
use typeshade_passes::{console_buffer, desugar};
use typeshade_runtime::{Executor, Job, OutOfRange, Resource, RunOptions};

use crate::lowering::{check, compile};

fn dispatch(module: &Module, buffer: &mut [u32]) -> Vec<Event> {
    let console = module.globals.values().find(|declared| declared.global.name == "_console");
    let lent = console
        .map(|console| (console.global.id, Resource::BytesMut(bytemuck::cast_slice_mut(buffer))));
    let job = Job::Dispatch { entry: module.exports["main"], workgroups: [2, 1, 1] };
    let outcome = Oracle::new(module.clone(), OutOfRange::Trap).run(
        job,
        &mut Vec::from_iter(lent),
        &RunOptions::default(),
    );
    let outcome = outcome.unwrap();
    assert_eq!(outcome.trap, None);
    outcome.events
}

/// The sink's events, the lowered module and its table.
fn lower(source: &str) -> (Vec<Event>, Module, SiteTable) {
    let module = compile(source);
    let (lowered, table, findings) = console_buffer(&desugar(&module));
    check(&lowered, Sugar::Removed);
    assert_eq!(findings, []);
    (dispatch(&module, &mut []), lowered, table.unwrap())
}

/// What a buffer with room for so many stale words decodes to, and its cursor.
fn record(lowered: &Module, table: &SiteTable, capacity: usize) -> (Decoded, u32) {
    let mut buffer = [vec![0; HEADER_WORDS], vec![0xdead_beef; capacity]].concat();
    assert_eq!(dispatch(lowered, &mut buffer), []);
    (decode_console(table, &buffer).unwrap(), buffer[0])
}

#[test]
fn every_capacity_keeps_whole_records_and_counts_the_rest() {
    let (sink, lowered, table) = lower(
        "interface Probe { live: bool; at: vec2i; wide: f64 }
         function inner(k: u32): u32 { console.debug(\"inner\"); return k; }
         @compute([1, 2]) export function main(@builtin(\"local_invocation_index\") lane: u32) {
           const probe: Probe = { live: lane > 0, at: vec2i(-1, 2), wide: 1.0000000009313226 };
           console.log(`lane ${inner(lane)}`, [probe, probe]);
           workgroupBarrier();
           console.table(mat2x2(1., 2., 3., f32(lane)));
         }",
    );
    let enough = 4 * table.sites.iter().map(|site| site.words as usize).sum::<usize>();
    for capacity in 0..=enough + 1 {
        let (Decoded { events, dropped }, _) = record(&lowered, &table, capacity);
        assert_eq!(events.len() + dropped as usize, sink.len());
        let mut rest = sink.iter();
        assert!(events.iter().all(|event| rest.any(|expected| expected == event)), "{capacity}");
        assert_eq!(events == sink, capacity >= enough);
    }
}

#[test]
fn a_large_array_is_stored_by_a_loop_and_never_drives_the_cursor_on() {
    let (sink, lowered, table) = lower(
        "@compute([2]) export function main(@builtin(\"global_invocation_id\") id: vec3u) {
           let big = new Array(1000).fill(vec2u(id.x, 7));
           big[999].y = 8;
           console.log(big);
           console.log(id.x);
         }",
    );
    assert!(lowered.to_string().len() < 10_000);
    assert_eq!(record(&lowered, &table, 9000).0.events, sink);
    for capacity in [10, 2010] {
        let (decoded, cursor) = record(&lowered, &table, capacity);
        assert!(decoded.dropped >= 6 && cursor as usize <= 2 * capacity + 1, "{cursor}");
    }
}

#[test]
fn the_buffer_takes_the_next_slot_only_if_a_call_is_recorded() {
    let source = "declare const xs: storage<array<f32>>;
         function shared(x: f32): f32 { console.log(x); return x; }
         @vertex export function place(): vec4 { return vec4(shared(1.)); }
         @fragment export function paint(): vec4 { console.log(xs); return vec4(shared(2.)); }";
    let (unchanged, table, findings) = console_buffer(&desugar(&compile(source)));
    assert_eq!((table, unchanged.globals.len()), (None, 1));
    assert!(findings.iter().all(|finding| finding.code == Code::ConsoleNotRecorded));
    let [vertex, argument] = &findings[..] else { panic!("{findings:?}") };
    assert!(
        vertex.message.contains("vertex entry `place`")
            && argument.message.contains("no fixed size")
    );

    let (lowered, table, _) =
        console_buffer(&desugar(&compile(&source.replace("log(xs)", "log(xs[0])"))));
    check(&lowered, Sugar::Removed);
    assert_eq!(table.map(|table| (table.group, table.binding, table.sites.len())), Some((0, 1, 1)));
}
