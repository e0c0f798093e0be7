//! Snapshots, and cancelling their queries.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use typeshade_frontend::{Cancelled, DEFAULT_PATH};

use crate::project::Project;

const SOURCE: &str = "export function f(x: f32): f32 { const y = x; return y; }";

#[test]
fn another_thread_can_ask() {
    let mut project = Project::new(SOURCE);
    let snapshot = project.snapshot();
    let tables = thread::spawn(move || snapshot.tables(DEFAULT_PATH)).join().unwrap();
    let ty = tables.unwrap().unwrap().type_at(project.offset("const ^y")).cloned();
    assert_eq!(ty.unwrap().to_string(), "f32");
}

#[test]
fn an_edit_cancels_a_snapshot_instead_of_waiting_for_it() {
    let mut project = Project::new(SOURCE);
    let old = project.snapshot();
    project.edit(SOURCE);
    assert!(old.tables(DEFAULT_PATH).is_ok(), "the same text is no edit");
    project.edit(&SOURCE.replace("f32", "i32"));
    assert_eq!(old.tables(DEFAULT_PATH).err(), Some(Cancelled));
    project.has_types(&[("const ^y", "i32")]);
}

#[test]
fn a_running_query_is_stopped() {
    // The observer holds the query at its start, until the edit below has asked it to stop.
    let is_armed = Arc::new(AtomicBool::new(false));
    let (started, has_started) = mpsc::channel();
    let armed = is_armed.clone();
    let observer = move |event: salsa::Event| {
        if matches!(event.kind, salsa::EventKind::WillExecute { .. })
            && armed.swap(false, Ordering::SeqCst)
        {
            started.send(()).unwrap();
            salsa::with_attached_database(|db| {
                loop {
                    db.unwind_if_revision_cancelled();
                    thread::yield_now();
                }
            });
        }
    };
    let mut project = Project::watched(SOURCE, Some(Box::new(observer)));
    let snapshot = project.snapshot();
    is_armed.store(true, Ordering::SeqCst);
    let asking = thread::spawn(move || snapshot.tables(DEFAULT_PATH).err());
    has_started.recv().unwrap();
    project.edit(&SOURCE.replace("f32", "u32"));
    assert_eq!(asking.join().unwrap(), Some(Cancelled));
    project.has_types(&[("const ^y", "u32")]);
}

#[test]
fn cancelling_one_snapshot_spares_another() {
    let mut project = Project::new(SOURCE);
    let [cancelled, kept] = [project.snapshot(), project.snapshot()];
    cancelled.cancel();
    assert_eq!(cancelled.tables(DEFAULT_PATH).err(), Some(Cancelled));
    assert!(kept.tables(DEFAULT_PATH).is_ok());
}
