//! The first round of linking, in a database of its own (Rules 5.1 and 8.13).
//!
//! That round assumes no facts. To go back to it in the main database would type every user of an
//! inferred field twice more, at each keystroke that leaves an error.

use rustc_hash::FxHashMap;
use salsa::plumbing::AsId;
use salsa::{Durability, Setter};

use crate::database::Database;
use crate::infer::{Assumptions, Facts};
use crate::link::{Knowledge, Round, link};
use crate::syntax::{File, parse};

/// A copy of a workspace's files, for which nothing is ever assumed.
pub struct FirstRound {
    db: Database,
    copies: FxHashMap<File, File>,
}

fn copy(db: &Database, main: &Database, file: File, durability: Durability) -> File {
    let builder = File::builder(file.path(main).clone(), file.text(main).clone(), Vec::new());
    builder.durability(Durability::HIGH).text_durability(durability).new(db)
}

impl FirstRound {
    pub fn beside(main: &Database) -> FirstRound {
        let db = Database::new(None);
        let prelude = copy(&db, main, Assumptions::get(main).prelude(main), Durability::HIGH);
        _ = Assumptions::builder(prelude, Facts::default()).durability(Durability::HIGH).new(&db);
        FirstRound { db, copies: FxHashMap::default() }
    }

    fn catch_up(&mut self, main: &Database, files: &[File]) -> Vec<File> {
        for &file in files {
            let durability = if file == files[0] { Durability::LOW } else { Durability::HIGH };
            self.copies.entry(file).or_insert_with(|| copy(&self.db, main, file, durability));
        }
        for file in files {
            let own = self.copies[file];
            if own.text(&self.db) != file.text(main) {
                let text = file.text(main).clone();
                own.set_text(&mut self.db).with_durability(Durability::LOW).to(text);
            }
            let imports = file.imports(main).iter().cloned();
            let imports = imports.map(|(name, target)| (name, target.map(|it| self.copies[&it])));
            let imports: Vec<_> = imports.collect();
            if *own.imports(&self.db) != imports {
                own.set_imports(&mut self.db).to(imports);
            }
        }
        files.iter().map(|file| self.copies[file]).collect()
    }

    /// What a fresh compiler would learn of a program first, about the main database's declarations.
    pub fn knowledge(&mut self, main: &Database, files: &[File]) -> Knowledge {
        let copies = self.catch_up(main, files);
        let mut knowledge = Knowledge::default();
        link(&self.db, &copies, &mut knowledge, Round::Early);
        // The same text has the same declarations, in the same order. The prelude has no variables.
        let twins = copies.iter().zip(files).flat_map(|(own, file)| {
            parse(&self.db, *own).decls.iter().zip(&parse(main, *file).decls)
        });
        knowledge.renamed(&twins.map(|(own, twin)| (own.as_id(), twin.as_id())).collect())
    }
}
