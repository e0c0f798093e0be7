//! Decoding and printing, with no compiler in sight (Rule 11.9).

use serde_json::json;
use typeshade_console::*;

fn table() -> SiteTable {
    let span = Position { file: "a.shade.ts".into(), line: 7, column: 3 };
    let pair = Shape::Struct(vec![("on".into(), Shape::Bool), ("d".into(), Shape::F64)]);
    let sites = vec![
        Site::new(
            Method::Warn,
            span.clone(),
            vec![SiteArg::Label("%d".into()), SiteArg::Value(Shape::I32)],
        ),
        Site::new(Method::Table, span, vec![SiteArg::Value(Shape::List(1, Box::new(pair)))]),
    ];
    SiteTable { group: 0, binding: 0, sites }
}

fn buffer(records: &[&[u32]]) -> Vec<u32> {
    let words = records.concat();
    [&[words.len() as u32, 0], &words[..]].concat()
}

#[test]
fn events_are_sorted_by_z_y_x_and_otherwise_keep_their_order() {
    for far in [1, u32::MAX] {
        let words = buffer(&[
            &[0, 0, 0, far, 1],
            &[0, far, 0, 0, 2],
            &[0, 0, far, 0, 3],
            &[0, far, 0, 0, 4],
        ]);
        let values = decode_console(&table(), &words)
            .unwrap()
            .events
            .into_iter()
            .map(|event| event.args[1].clone());
        assert!(values.eq([2, 4, 3, 1].map(Value::I32)));
    }
}

#[test]
fn a_table_survives_json_and_an_event_prints_and_serialises() {
    let table: SiteTable = serde_json::from_value(json!(table())).unwrap();
    let words = buffer(&[&[0, 1, 2, 3, -5i32 as u32], &[1, 0, 0, 9, 1, 1.5f32.to_bits(), 0]]);
    let events = decode_console(&table, &words).unwrap().events;
    assert_eq!(events[0].to_string(), "a.shade.ts:7 [1, 2, 3] warn: %d -5");
    let span = json!({ "file": "a.shade.ts", "line": 7, "column": 3 });
    assert_eq!(
        json!(events[0]),
        json!({ "method": "warn", "args": ["%d", -5], "span": span, "invocation": [1, 2, 3] })
    );
    let drawn = "\
a.shade.ts:7 [0, 0, 9]
┌─────────┬──────┬─────┐
│ (index) │ on   │ d   │
├─────────┼──────┼─────┤
│ 0       │ true │ 1.5 │
└─────────┴──────┴─────┘";
    assert_eq!(events[1].to_string(), drawn);
}

#[test]
fn floats_read_back_with_the_same_bits_and_print_as_in_javascript() {
    let floats = [0.1, -0.0, 16_777_218.0, 1e-7, 1e21, f32::NAN, f32::NEG_INFINITY];
    let list = Value::List(floats.map(Value::F32).into());
    assert_eq!(
        serde_json::to_string(&list).unwrap(),
        r#"[0.1,-0.0,16777218.0,1e-7,1.0000000200408773e+21,"NaN","-Infinity"]"#
    );
    assert_eq!(
        Value::template([Value::Text("at ".into()), list]),
        Value::Text("at 0.1,0,16777218,1e-7,1e+21,NaN,-Infinity".into())
    );
    for double in [0.1f64, -0.0, f64::INFINITY] {
        let back = join_double(split_double(double));
        assert!(back.to_bits() == double.to_bits() || (back / double - 1.0).abs() < 1e-14);
    }
}

#[test]
fn a_short_or_corrupt_buffer_is_an_error() {
    let decode = |words: &[u32]| decode_console(&table(), words);
    assert_eq!(decode(&[0]), Err(DecodeError::Short { needed: 2, found: 1 }));
    assert_eq!(decode(&[5, 0, 0, 0]), Err(DecodeError::Short { needed: 7, found: 4 }));
    assert_eq!(decode(&[5, 0, 2, 0, 0, 0, 0]), Err(DecodeError::UnknownSite { at: 2, site: 2 }));
    assert_eq!(decode(&[5, 0, 1, 0, 0, 0, 0]), Err(DecodeError::Torn { at: 2 }));
    assert_eq!(decode(&[7, 1, 1, 0, 0, 0, 0]), Ok(Decoded { events: vec![], dropped: 1 }));
    let mut lying = table();
    lying.sites[1].words = 0;
    assert_eq!(decode_console(&lying, &[0, 0]), Err(DecodeError::BadTable { site: 1 }));
}

#[test]
fn no_buffer_makes_the_decoder_panic_or_invent_records() {
    let mut random = fastrand::Rng::with_seed(119);
    for _ in 0..20_000 {
        let words: Vec<u32> = (0..random.usize(..24))
            .map(|_| [0, 1, random.u32(..24), random.u32(..)][random.usize(..4)])
            .collect();
        let events = decode_console(&table(), &words).map_or(0, |decoded| decoded.events.len());
        assert!(events * 5 <= words.len());
    }
}
