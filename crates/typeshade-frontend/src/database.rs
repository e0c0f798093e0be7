//! The salsa database.

/// Watches salsa's events.
pub type Observer = Box<dyn Fn(salsa::Event) + Send + Sync>;

#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
}

#[salsa::db]
impl salsa::Database for Database {}

impl Database {
    pub fn new(observer: Option<Observer>) -> Self {
        Self { storage: salsa::Storage::new(observer) }
    }
}
