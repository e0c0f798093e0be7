//! From an import's specifier to a path, through the host alone (Rule 3.9).

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use oxc_resolver::{FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric};
use rustc_hash::FxHashMap;

/// Where the compiler's files come from. It does no input or output of its own.
pub trait Host: Send + Sync {
    /// The text of a file, be it a shader or a `package.json`.
    fn read(&self, path: &Path) -> io::Result<String>;

    /// The path that a specifier means in a file, to replace the usual resolution.
    fn resolve(&self, _importer: &Path, _specifier: &str) -> Option<PathBuf> {
        None
    }

    /// The directory that relative paths start from. Packages are looked for above it too.
    fn current_dir(&self) -> PathBuf {
        PathBuf::from("/")
    }
}

/// The files of this machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Host for Disk {
    fn read(&self, path: &Path) -> io::Result<String> {
        use io::Read;
        // One byte past the limit is enough for the parser to refuse the file.
        let most = crate::limits::FILE_BYTES as u64 + 1;
        let file = std::fs::File::open(path)?;
        let mut text = String::with_capacity(file.metadata()?.len().min(most) as usize + 1);
        file.take(most).read_to_string(&mut text)?;
        Ok(text)
    }

    fn current_dir(&self) -> PathBuf {
        std::env::current_dir().unwrap_or_default()
    }
}

/// A path without `.` steps, and with `..` only at its start.
pub fn normalised(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match (component, clean.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = clean.pop(),
            _ => clean.push(component),
        }
    }
    clean
}

/// The file that a written path means: it ends in `.ts`.
fn shader_path(written: &str) -> String {
    let stem = [".ts", ".js", ".mjs"].iter().find_map(|ending| written.strip_suffix(ending));
    format!("{}.ts", stem.unwrap_or(written))
}

/// The host's files, under those that were set directly.
#[derive(Default)]
struct Files {
    host: Option<Arc<dyn Host>>,
    overlay: FxHashMap<PathBuf, Arc<str>>,
    /// Paths that mattered but are no source file: manifests, and files that were missing.
    consulted: Vec<PathBuf>,
}

impl Files {
    fn current_dir(&self) -> PathBuf {
        self.host.as_ref().map_or_else(|| PathBuf::from("/"), |host| host.current_dir())
    }

    /// The text, and whether it came from the host.
    fn read(&self, path: &Path) -> io::Result<(Arc<str>, bool)> {
        match (self.overlay.get(path), &self.host) {
            (Some(text), _) => Ok((text.clone(), false)),
            (None, Some(host)) => Ok((host.read(path)?.into(), true)),
            (None, None) => Err(io::Error::new(
                io::ErrorKind::NotFound,
                "no such file was set, and the compiler has no host to read it from",
            )),
        }
    }

    /// The spelling of an absolute path under which the file is known, or else a relative one.
    fn local(&self, path: &Path) -> PathBuf {
        let relative =
            path.strip_prefix(self.current_dir()).ok().filter(|_| !self.overlay.contains_key(path));
        relative.unwrap_or(path).to_owned()
    }
}

/// [`Files`] as oxc_resolver sees them.
#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Files>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Files> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

/// Puts the conditions of an `exports` map in our fixed order; Node would follow the file's.
fn order_conditions(exports: &mut serde_json::Value) {
    if let Some(map) = exports.as_object_mut() {
        for condition in ["typeshade", "import", "default"] {
            let target = map.shift_remove(condition);
            map.extend(target.map(|target| (condition.to_owned(), target)));
        }
        map.values_mut().for_each(order_conditions);
    }
    exports.as_array_mut().into_iter().flatten().for_each(order_conditions);
}

impl FileSystem for Shared {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let mut files = self.lock();
        let path = files.local(path);
        let (text, _) = files.read(&path)?;
        files.consulted.push(path);
        let mut manifest: serde_json::Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        manifest.get_mut("exports").into_iter().for_each(order_conditions);
        Ok(manifest.to_string())
    }

    /// A host only reads files, so whatever is no file may be a directory.
    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let files = self.lock();
        let is_file = files.read(&files.local(path)).is_ok();
        Ok(FileMetadata::new(is_file, !is_file, false))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(path.to_owned())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}

pub struct Resolver {
    files: Shared,
    /// The first path at which each file of each version of a package was found.
    packages: FxHashMap<(String, String, PathBuf), PathBuf>,
}

impl Resolver {
    pub fn new(host: Option<Arc<dyn Host>>) -> Self {
        Self {
            files: Shared(Arc::new(Mutex::new(Files { host, ..Files::default() }))),
            packages: FxHashMap::default(),
        }
    }

    /// Sets or removes a file's text, and tells whether the file is new.
    pub fn set_overlay(&mut self, path: &Path, text: Option<Arc<str>>) -> bool {
        let overlay = &mut self.files.lock().overlay;
        match text {
            Some(text) => overlay.insert(path.to_owned(), text).is_none(),
            None => overlay.remove(path).is_none(),
        }
    }

    pub fn read(&self, path: &Path) -> io::Result<(Arc<str>, bool)> {
        let mut files = self.files.lock();
        files.read(path).inspect_err(|_| files.consulted.push(path.to_owned()))
    }

    /// Starts a compilation.
    pub fn start(&mut self) {
        self.files.lock().consulted.clear();
        self.packages.clear();
    }

    pub fn consulted(&self) -> Vec<PathBuf> {
        let mut paths = std::mem::take(&mut self.files.lock().consulted);
        paths.sort();
        paths.dedup();
        paths
    }

    pub fn resolve(&mut self, importer: &Path, specifier: &str) -> Result<PathBuf, String> {
        let directory = importer.parent().unwrap_or(Path::new(""));
        if let Some(path) =
            self.files.lock().host.as_ref().and_then(|host| host.resolve(importer, specifier))
        {
            return Ok(normalised(&path));
        }
        if specifier.starts_with("./") || specifier.starts_with("../") {
            return Ok(normalised(&directory.join(shader_path(specifier))));
        }
        if specifier.starts_with("typeshade/") {
            return Err(
                "the standard modules are `typeshade/algorithms` and `typeshade/random`".to_owned()
            );
        }
        if !specifier.starts_with(|first: char| first == '@' || first.is_alphanumeric())
            || specifier.contains([':', '\\'])
        {
            return Err("it is neither a relative path nor a package name".to_owned());
        }
        let start = normalised(&self.files.lock().current_dir().join(directory));
        let options = ResolveOptions {
            condition_names: ["typeshade", "import", "default"].map(String::from).into(),
            extensions: vec![".ts".to_owned()],
            extension_alias: [".js", ".mjs"]
                .map(|ending| (ending.to_owned(), vec![".ts".to_owned(), ending.to_owned()]))
                .into(),
            main_fields: Vec::new(),
            main_files: Vec::new(),
            symlinks: false,
            ..ResolveOptions::default()
        };
        let found = ResolverGeneric::new_with_file_system(self.files.clone(), options).resolve(&start, specifier).map_err(|error| match error {
            ResolveError::NotFound(_) => format!("no `node_modules` from `{}` upward has it; a package without `exports` is imported by file", start.display()),
            other => other.to_string(),
        })?;
        let path = self.files.lock().local(found.path());
        let identity = found.package_json().and_then(|package| {
            Some((
                package.name()?.to_owned(),
                package.version()?.to_owned(),
                found.path().strip_prefix(package.directory()).ok()?.to_owned(),
            ))
        });
        Ok(identity
            .map_or(path.clone(), |identity| self.packages.entry(identity).or_insert(path).clone()))
    }
}
