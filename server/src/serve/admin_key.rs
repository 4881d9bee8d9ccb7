//! Where the server's admin key comes from.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use taskyard_core::access::ADMIN_KEY;
use taskyard_core::settings::{DATABASE_URL, Source};

use crate::data_dir::DataDir;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AdminKey {
    Given,
    /// In the data directory, from an earlier start.
    Kept,
    Made,
}

impl AdminKey {
    /// Sets the key among the settings' values, if the user has not.
    pub(super) fn provide(values: &mut HashMap<&str, String>, data_dir: &DataDir) -> Result<Self> {
        let is_set = |setting| Source(&|name| values.get(name).cloned()).text(setting).is_some();
        if is_set(&ADMIN_KEY) {
            return Ok(Self::Given);
        }
        // A database has one admin key, so a key of our own would lock out the other hosts' admin.
        ensure!(
            !is_set(&DATABASE_URL),
            "With {}, set {} too: the same on every host of that database.",
            DATABASE_URL.name,
            ADMIN_KEY.name
        );
        let (origin, key) = match data_dir.admin_key()? {
            Some(key) => (Self::Kept, key),
            None => (Self::Made, data_dir.make_admin_key()?),
        };
        values.insert(ADMIN_KEY.name, key);
        Ok(origin)
    }
}
