//! The directory that holds a server's database and its admin key.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rand::distr::{Alphanumeric, SampleString};
use url::Url;

#[derive(Clone, Debug)]
pub struct DataDir(PathBuf);

impl DataDir {
    /// The given directory, or `taskyard` among the user's application data.
    pub fn locate(given: Option<PathBuf>) -> Result<Self> {
        let path = given.or_else(|| Some(dirs::data_local_dir()?.join("taskyard")));
        path.map(Self).context("This user has no home directory. Give --data-dir.")
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("taskyard.db")
    }

    pub fn admin_key_file(&self) -> PathBuf {
        self.0.join("admin.key")
    }

    /// Makes the directory if it is missing, and keeps other servers out until the file is dropped.
    pub fn lock(&self) -> Result<File> {
        let file = create_private_dir(&self.0).and_then(|()| create_private(&self.0.join("lock")));
        let file = file.with_context(|| format!("Cannot use the data directory {}", self.0.display()))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => {
                bail!("Another Taskyard is using the data directory {}.", self.0.display())
            }
            Err(TryLockError::Error(cause)) => Err(cause).context("Cannot lock the data directory"),
        }
    }

    /// Tells this machine's commands where the server listens, until the note is dropped.
    pub fn note_server_url(&self, url: &Url) -> Result<UrlNote> {
        let path = self.url_file();
        let write = || {
            fs::write(&path, url.as_str())?;
            let alive = create_private(&self.alive_file())?;
            alive.lock().map(|()| alive)
        };
        let alive = write().with_context(|| format!("Cannot write {}", path.display()))?;
        Ok(UrlNote { path, _alive: alive })
    }

    /// A killed server leaves its note behind, so the note counts only while its writer holds a lock.
    pub fn server_url(&self) -> Option<Url> {
        File::open(self.alive_file()).ok()?.try_lock_shared().err()?;
        fs::read_to_string(self.url_file()).ok()?.parse().ok()
    }

    fn url_file(&self) -> PathBuf {
        self.0.join("url")
    }

    /// Not the directory's own lock: a restore holds that too, and a look at it would turn a starting server away.
    fn alive_file(&self) -> PathBuf {
        self.0.join("url.lock")
    }

    /// The admin key that an earlier start made, if any.
    pub fn admin_key(&self) -> Result<Option<String>> {
        let path = self.admin_key_file();
        match fs::read_to_string(&path) {
            Ok(text) => Ok(Some(text.trim().to_owned()).filter(|key| !key.is_empty())),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(cause).with_context(|| format!("Cannot read {}", path.display())),
        }
    }

    pub fn make_admin_key(&self) -> Result<String> {
        let (path, key) = (self.admin_key_file(), Alphanumeric.sample_string(&mut rand::rng(), 43));
        create_private(&path)
            .and_then(|mut file| writeln!(file, "{key}").and_then(|()| file.sync_all()))
            .with_context(|| format!("Cannot write {}", path.display()))?;
        Ok(key)
    }
}

/// Removed when the server stops, so that the admin key is not sent to whoever takes the port next.
pub struct UrlNote {
    path: PathBuf,
    _alive: File,
}

impl Drop for UrlNote {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

/// Makes whatever is missing of the path, for its owner only.
pub fn create_private_dir(path: &Path) -> std::io::Result<()> {
    let mut directory = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut directory, 0o700);
    directory.recursive(true).create(path)
}

/// An empty file that only its owner can read.
pub fn create_private(path: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(true).open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_killed_servers_address_is_not_trusted() {
        let directory = tempfile::TempDir::new().unwrap();
        let (data_dir, url) = (DataDir(directory.path().into()), Url::parse("http://127.0.0.1:1").unwrap());
        let (_lock, note) = (data_dir.lock().unwrap(), data_dir.note_server_url(&url).unwrap());
        assert_eq!(data_dir.server_url(), Some(url));
        // A kill leaves the note, and the next server or a restore then locks the directory.
        note._alive.unlock().unwrap();
        assert_eq!(data_dir.server_url(), None);
    }
}
